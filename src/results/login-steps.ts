import type { LoginStepName } from "./login.ts";

/** Each step, as a sentence names it. */
export const LOGIN_STEP_NAMES: Record<LoginStepName, string> = {
  challenge: "the first request",
  "resource-metadata": "the resource's metadata",
  "server-metadata": "the authorization server's metadata",
  registration: "the registration",
  authorization: "the authorization request",
  token: "the token request",
  refresh: "the refresh",
  access: "the first use of the token",
};
