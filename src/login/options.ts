import type { Browser } from "../client/oauth/browser.ts";
import { WitnessError } from "../errors.ts";
import { assertRedirectUri } from "../server/callback.ts";
import { webUrl } from "../wire/well-known.ts";
import type { LoginPlace } from "./place.ts";

export interface LoginOptions extends LoginPlace {
  /** A command line with `{url}`, or a function. The user's own browser, unless given. */
  browser?: string | Browser;
  /** The id of a client that was registered beforehand. */
  clientId?: string;
  clientSecret?: string;
  /** The client's private key as PEM text, for `private_key_jwt`. */
  clientKey?: string;
  /** The URL of a client metadata document, for servers that take those. */
  clientMetadata?: string;
  /** Get a token for the client itself, with no user and no browser. */
  clientCredentials?: boolean;
  /** Scopes to ask for, besides those that the server names and those of the stored login. */
  scopes?: string[];
  /** Which authorization server to use, if the server lists several. */
  issuer?: string;
  /** Where the browser comes back to. `http://127.0.0.1/callback` on any free port, unless given. */
  redirectUri?: string;
  /** The wait for the user. Five minutes, unless given. */
  waitMs?: number;
  /** The wait for each answer. */
  timeoutMs?: number;
  /** Write all traffic to this file, without its secrets. */
  capture?: string;
  signal?: AbortSignal;
  /** Hears what the user should know on the way. */
  onNotice?: (text: string) => void;
}

export function validate(url: string, options: LoginOptions): void {
  const { clientId, clientSecret, clientKey, clientMetadata, redirectUri } = options;
  const refuse = (when: unknown, cause: string, next: string) => {
    if (when) throw new WitnessError(cause, next);
  };
  refuse(!webUrl(url), "The server's address is not an http or https URL.", "Write it in full.");
  refuse(
    clientSecret && clientKey,
    "There is both a client secret and a client key.",
    "Give the one that the client was registered with.",
  );
  refuse(
    (clientSecret && !clientId) || (clientKey && !clientId && !clientMetadata),
    "A client's secret or key is given without its id.",
    "Add --client-id.",
  );
  refuse(
    options.clientCredentials && !clientSecret && !clientKey,
    "--client-credentials needs a client that can prove who it is.",
    "Add --client-id, with --client-secret-env or --client-key.",
  );
  const document = webUrl(clientMetadata);
  refuse(
    clientMetadata !== undefined && (document?.protocol !== "https:" || document.pathname === "/"),
    "--client-metadata is not an https URL with a path.",
    "Give the address of the document, such as https://example.com/client.json.",
  );
  if (redirectUri !== undefined) assertRedirectUri(redirectUri);
}
