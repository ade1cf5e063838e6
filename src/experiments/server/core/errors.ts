/** Requests that a server cannot serve, and the ping that it must. */
import { memberOf } from "../../../client/draft.ts";
import { gist } from "../../../engine/expectations.ts";
import * as owed from "../../../judge/rules/obligations/errors.ts";
import { ERROR, META } from "../../../spec/names.ts";
import { isRevision, MODERN } from "../../../spec/revisions.ts";
import { arrayAt, brief } from "../../../wire/json.ts";
import type { Activity, Experiment, Tour } from "../../../engine/experiment.ts";
import { broken, working } from "../../../engine/finding.ts";
import { compare, trial, usualControl } from "../../../engine/trial.ts";

export const INVENTED_VERSION = "1900-01-01";
const MOST_RETRIES = 3;

const unknownVersion: Experiment = {
  ...owed.unknownVersion,
  async run(lab) {
    const { session, revision } = lab;
    const ask = (version: string) =>
      session.request(session.usual, { _meta: { [META.version]: version } });
    const control = await working(usualControl(lab));
    const answer = await ask(INVENTED_VERSION);
    const expect = owed.unknownVersion.expect(revision);
    const what = `The version ${INVENTED_VERSION}`;
    const finding = compare({ what, expect, mark: INVENTED_VERSION }, answer, control);
    if (finding.kind !== "held") return finding;

    const listed = arrayAt(answer.response?.value, "error", "data", "supported").map(String);
    if (!listed.includes(revision)) {
      return broken(`It lists ${brief(listed)} as supported, though it serves ${revision}.`, {
        ...{ answer, control, marks: ['"supported"'] },
        assertion: `.response.error.data.supported | index("${revision}") != null`,
      });
    }
    // The legacy ones that it lists are reached by a handshake, not by a retry.
    const modern = listed.filter((v) => /^[\w.-]+$/.test(v) && (v === revision || !isRevision(v)));
    for (const version of modern.filter((v) => v >= revision).slice(0, MOST_RETRIES)) {
      const retry = await ask(version);
      if (retry.code !== ERROR.unsupportedVersion) continue;
      retry.before.push(answer.exchange);
      const message = `It lists ${version} as supported, and a retry with that got ${gist(retry)}.`;
      const assertion = `.response.error.code != ${ERROR.unsupportedVersion}`;
      return broken(message, { answer: retry, marks: [version], assertion });
    }
    return { ...finding, message: `${what} got error -32022, and a listed version then worked.` };
  },
};

const unknownMethod = trial({
  ...owed.unknownMethod,
  what: "An unknown method",
  trial: (session, step) => session.request("mcp-witness/no-such-method", {}, step),
});

const missingField = trial({
  ...owed.missingField,
  what: "A request without `clientCapabilities`",
  trial: (session, step) =>
    session.request(
      session.usual,
      {},
      {
        ...step,
        edit: ({ message = {} }) =>
          delete memberOf(message, "params", "_meta")[META.clientCapabilities],
      },
    ),
});

const ping = trial({
  ...owed.ping,
  what: "A ping",
  trial: (session, step) => session.request("ping", {}, step),
});

/** The legacy handshake has a notification of its own. */
const aNotification: Tour = {
  tour: "a notification",
  transports: ["http"],
  revisions: MODERN,
  async run({ session }) {
    await session.notify("notifications/cancelled", { requestId: "mcp-witness-none" });
  },
};

export const errorActivities: Activity[] = [
  unknownVersion,
  unknownMethod,
  missingField,
  ping,
  aNotification,
];
