import type { IncomingRequest } from "../kit/layer.ts";
import type { Clients } from "./clients.ts";
import type { Grants } from "./grants.ts";
import type { AuthorizationSettings } from "./settings.ts";

/** What the endpoints of an authorization server share. */
export interface AuthorizationState {
  readonly settings: AuthorizationSettings;
  readonly clients: Clients;
  readonly grants: Grants;
  issuerFor(request: IncomingRequest): string;
}
