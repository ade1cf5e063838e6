/** A login, as those who send requests see it. */
import type { HttpExchange } from "../capture/exchange.ts";
import type { Tape } from "../capture/tape.ts";

export interface ClientRegistration {
  /** An id that was issued to us, or the URL of a client metadata document. */
  id: string;
  secret?: string;
  /** A private key as PEM text, for `private_key_jwt`. */
  key?: string;
  /** The `token_endpoint_auth_method` that a registration assigned. */
  method?: string;
  /** We registered it ourselves. Otherwise the user gave it. */
  dynamic?: boolean;
}

/** How a request for a new token is sent and recorded: like the run's other requests. */
export interface RenewalSettings {
  tape: Tape;
  timeoutMs: number;
  ca?: string;
}

/** An access token that can be replaced. */
export interface TokenSource {
  /** The MCP endpoint that the token is for. It is sent to no other. */
  readonly url: string;
  /** The current access token. */
  readonly token: string;
  /** Every token and secret that it has held. */
  readonly secrets: string[];
  /** Why the token could not be replaced, in a sentence. */
  readonly problem?: string;
  /** The OAuth client that got the token, for probes that cannot register one of their own. */
  readonly client?: { registration: ClientRegistration; issuer: string; redirectUri?: string };
  /** `ready` would now try to replace the token. */
  readonly due: boolean;
  /** Replaces the token if it is about to expire. It never throws. */
  ready(settings: RenewalSettings): Promise<void>;
  /** Says whether there is now a better token than the one that was refused. It never throws. */
  renew(refusal: HttpExchange, settings: RenewalSettings): Promise<boolean>;
}
