import type { HttpExchange } from "../../capture/exchange.ts";
import type { LoginStepName } from "../../results/login.ts";
import type { Party } from "../../results/result.ts";

interface Details {
  /** Who stopped it. Absent if we cannot tell, as when nothing answers. */
  party?: Party;
  /** What the user can do about it. */
  next: string;
  /** The exchange at which it stopped. */
  exchange?: HttpExchange;
}

/** A login cannot go on. The message says why, in a sentence. */
export class LoginFailure extends Error {
  constructor(
    readonly step: LoginStepName,
    message: string,
    readonly details: Details,
  ) {
    super(message);
  }
}

export const TELL_THE_OWNER = "Send this report to whoever runs the server.";
