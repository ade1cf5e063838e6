/** What users have granted, and the codes and tokens that stand for it. */
import { randomBytes } from "node:crypto";
import { Recent } from "../../capture/recent.ts";

/** How many clients, codes and tokens of each kind are kept, at the least. */
export const REMEMBERED = 10_000;

export const newSecret = () => randomBytes(24).toString("base64url");

export interface Grant {
  clientId: string;
  /** The user, or the client itself if it acts for no user. */
  subject: string;
  scopes: string[];
  /** The audience of its tokens. Without one they are for whichever server trusts the issuer. */
  resource?: string;
  revoked?: boolean;
}

export interface IssuedCode {
  grant: Grant;
  challenge: string;
  redirectUri: string;
  expiresAt: number;
  used?: boolean;
}

export interface IssuedAccess {
  grant: Grant;
  /** Those of the grant, or fewer. */
  scopes: string[];
  expiresAt: number;
}

export class Grants {
  readonly codes = new Recent<string, IssuedCode>(REMEMBERED);
  readonly access = new Recent<string, IssuedAccess>(REMEMBERED);
  readonly refresh = new Recent<string, { grant: Grant; used?: boolean }>(REMEMBERED);
}

/** Files an entry under a new secret, and returns the secret. */
export function issue<Entry>(entries: Recent<string, Entry>, entry: Entry): string {
  const secret = newSecret();
  entries.set(secret, entry);
  return secret;
}
