import { dropHeader, setHeader } from "../../client/draft.ts";
import { aResult, status } from "../../engine/expectations.ts";
import type { Experiment, ExperimentContext } from "../../engine/experiment.ts";
import { alsoRecorded } from "../../engine/obligation.ts";
import { skipped, working } from "../../engine/outcome.ts";
import { expecting, inEachPlace } from "../../engine/places/each-place.ts";
import { compare, usualControl } from "../../engine/trial.ts";
import { HEADER } from "../../spec/names.ts";
import { AFTER_HANDSHAKE } from "../../spec/places.ts";
import { isImpossibleVersion, LEGACY, type Revision } from "../../spec/revisions.ts";
import { header } from "../../wire/headers.ts";
import { brief } from "../../wire/json.ts";
import { INVENTED_VERSION } from "../versioning/unknown-version.ts";
import { httpClauses } from "./clauses.ts";

/** The revision that a request without a version header is taken for. */
const HEADERLESS: Revision = "2025-03-26";

/** Whether the server has a side that takes requests without a version header. */
export function servesHeaderless(context: ExperimentContext): Promise<boolean> {
  return context.once("serves headerless", async () => {
    if (!context.initializeAnswer?.ok) return false;
    const offered = (await context.open({ revision: HEADERLESS })).greeting?.result
      ?.protocolVersion;
    // If we cannot tell, the server has the benefit of the doubt.
    return typeof offered !== "string" || offered <= HEADERLESS;
  });
}

const refusedLive: Experiment = {
  id: "http/version-header-refused",
  places: AFTER_HANDSHAKE,
  title: "An unknown version header gets 400",
  headline: "An unknown version header does not get 400",
  party: "server",
  clause: httpClauses.versionHeaderRefused,
  transports: ["http"],
  revisions: LEGACY,
  fix: "Answer 400 when MCP-Protocol-Version names a version that you do not speak.",
  run(context) {
    const mark = `${HEADER.version}: ${INVENTED_VERSION}`;
    const comparison = { what: `The header ${mark}`, mark, expect: [status(400)] };
    const edit = setHeader(HEADER.version, INVENTED_VERSION);
    return inEachPlace(context, expecting(comparison, edit, AFTER_HANDSHAKE));
  },
};

export const versionHeaderRefused = alsoRecorded(refusedLive, {
  arises({ request, headers = [], reply, session }) {
    const version = header(headers, HEADER.version);
    // Any other refusal may be about the session, and so may a 400 to a request without its id.
    const inSession = header(headers, HEADER.session) === session.sessionId;
    const decided = reply.response?.kind === "result" || (reply.status === 400 && inSession);
    const invalid = request.method !== "initialize" && isImpossibleVersion(version);
    return decided && invalid && `The header ${HEADER.version}: ${brief(version)}`;
  },
  expect: () => [status(400)],
});

export const versionHeaderAssumed: Experiment = {
  id: "http/version-header-assumed",
  title: "A request without a version header is served",
  headline: "A request without a version header is refused",
  party: "server",
  clause: httpClauses.versionHeaderAssumed,
  transports: ["http"],
  revisions: LEGACY,
  fix: `Without the header, go by the session's version, or else take the request as ${HEADERLESS}.`,
  async run(context) {
    const { session } = context;
    const control = await working(usualControl(context));
    const answer = await session.request(session.usual, {}, { edit: dropHeader(HEADER.version) });
    if (!answer.ok && !(await servesHeaderless(context))) {
      return skipped(`The server does not speak ${HEADERLESS}, so it may insist on the header.`);
    }
    const what = `A request without ${HEADER.version}`;
    return compare({ what, expect: [aResult] }, answer, control);
  },
};
