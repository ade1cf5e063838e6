/** `login`: gets a token, stores it, and has every step judged. */
import { browserCommand, systemBrowser } from "../client/oauth/browser.ts";
import { LoginFailure } from "../client/oauth/failure.ts";
import { signingKey } from "../client/oauth/identity.ts";
import { headersOf, type HttpTarget } from "../client/target.ts";
import { CheckRecording } from "../engine/runner/recording.ts";
import { WitnessError } from "../errors.ts";
import { withRepros } from "../report/repro.ts";
import type { Report } from "../results/report.ts";
import { makeReport } from "../results/summary.ts";
import { header } from "../wire/headers.ts";
import { LoginFlow } from "./flow.ts";
import type { StoredLogin } from "./format.ts";
import { validate, type LoginOptions } from "./options.ts";
import { loginPath } from "./place.ts";
import { LoginFile } from "./store.ts";
import { accountOf, LOGIN_RULES } from "./verdict.ts";

export async function login(
  given: HttpTarget | string,
  options: LoginOptions = {},
): Promise<Report> {
  const target = typeof given === "string" ? { url: given } : { ...given, login: undefined };
  validate(target.url, options);
  if (header(headersOf(target), "authorization") !== undefined || new URL(target.url).username) {
    throw new WitnessError(
      "An Authorization header, or a user name in the URL, would take the place of the login.",
      "Leave it out.",
    );
  }
  const { browser: chosen = systemBrowser, capture, clientKey, clientSecret } = options;
  const browser = typeof chosen === "string" ? browserCommand(chosen) : chosen;
  if (clientKey !== undefined) await signingKey(clientKey);
  const file = new LoginFile(loginPath(target.url, options));
  // A folder that cannot be written should show before the user has logged in.
  const earlier = await file.locked(() => readable(file));

  const secrets = [clientSecret, earlier?.client.secret].filter((secret) => secret !== undefined);
  const recording = new CheckRecording(target, LOGIN_RULES, { capture, secrets });
  const { tape, redactor } = recording;
  const flow = new LoginFlow(target, { ...options, browser, tape }, earlier);
  let failure: LoginFailure | undefined;
  try {
    await flow.run();
  } catch (error) {
    if (!(error instanceof LoginFailure)) throw (recording.finish(), error);
    failure = error;
  }
  const { results, writeError } = recording.finish();
  const made = flow.login;
  if (made) await file.locked(() => file.write(made));
  if (writeError) flow.notes.push(`The capture is incomplete. ${writeError.message}`);

  const report = makeReport({
    command: "login",
    startedAt: tape.startedAt,
    durationMs: Math.round(tape.now()),
    method: "live login",
    target: { kind: "http", url: target.url },
    ...accountOf(flow, results, failure, options.signal),
  });
  return withRepros(redactor.value(report));
}

/** A login that cannot be read is simply replaced. */
function readable(file: LoginFile): StoredLogin | undefined {
  try {
    return file.read();
  } catch (error) {
    if (error instanceof WitnessError) return undefined;
    throw error;
  }
}
