/** Whether the server turns away those whom it should, and in the right way. */
import { refusalIn } from "../../capture/refusals.ts";
import type { Answer } from "../../client/answer.ts";
import { edits, setHeader, type Edit } from "../../client/draft.ts";
import { gist } from "../../client/gist.ts";
import { status, type Expectation } from "../../engine/expectations.ts";
import { inconclusive, skipped, working, type Outcome } from "../../engine/outcome.ts";
import { expecting, inOtherPlaces } from "../../engine/places/each-place.ts";
import { compare } from "../../engine/trial.ts";
import { OTHER_VERBS } from "../../spec/places.ts";
import { discoveryClauses } from "./clauses.ts";
import { anonymous, atTheGate, knock, type Discovery } from "./discovery.ts";
import { oauthClauses } from "./oauth-clauses.ts";
import { tokenClauses } from "./token-clauses.ts";

const JUNK = "Bearer mcp-witness-not-a-token";

/** A server with keys of its own kind is bound only by the advice to use OAuth. */
function a401({ usesOAuth }: Discovery): Expectation {
  return usesOAuth ? status(401) : { ...status(401), atMost: "warn" };
}

function unlessTurnedBack(what: string, answer: Answer): Outcome | undefined {
  const refusal = refusalIn(answer.exchange);
  if (refusal !== "throttled" && refusal !== "gateway") return undefined;
  return inconclusive(`${what} got ${gist(answer)}.`, { answer });
}

export const unauthorized = atTheGate({
  id: "auth/status-401",
  title: "A request without a token gets 401",
  headline: "A request without a token does not get 401",
  clause: discoveryClauses.statusCodes,
  withoutOAuth: true,
  single: false,
  fix: "Answer 401 when credentials are missing. A client starts its login on no other status.",
  async run(discovery, context) {
    const what = "A request without credentials";
    const control = discovery.dated ? context.session.greeting : undefined;
    const answer = await knock(context);
    return (
      unlessTurnedBack(what, answer) ??
      compare({ what, expect: [a401(discovery)] }, answer, control)
    );
  },
});

export const junkToken = atTheGate({
  id: "auth/junk-token",
  title: "A made-up token gets 401",
  headline: "A made-up token does not get 401",
  clause: tokenClauses.invalidGets401,
  covers: [oauthClauses.accessChecked],
  withoutOAuth: true,
  single: false,
  explainedBy: [unauthorized.id],
  fix: "Verify each token, and answer 401 when that fails for any reason. In the official SDKs, have the verifier throw InvalidTokenError.",
  async run(discovery, context) {
    const what = "A request with a made-up token";
    const answer = await knock(context, setHeader("Authorization", JUNK));
    // A server whose tokens are JWTs may call ours malformed, for which 400 is the status.
    const expected: Expectation =
      answer.status === 400 ? { ...status(401), atMost: "warn" } : a401(discovery);
    const comparison = { what, expect: [expected], mark: `Authorization: ${JUNK}` };
    return unlessTurnedBack(what, answer) ?? compare(comparison, answer, discovery.gate);
  },
});

export const everyRequest = atTheGate({
  id: "auth/every-request",
  places: ["tools/list", "a notification", ...OTHER_VERBS],
  title: "A session does not stand in for a token",
  headline: "A session id is accepted in place of a token",
  clause: tokenClauses.validated,
  single: false,
  explainedBy: [junkToken.id],
  fix: "Check the token on every request, and not only on initialize.",
  async run({ dated, gate }, context) {
    const { session } = context;
    if (!dated)
      return skipped(
        "It needs a session, and so a token.",
        'log in, or add --header "Authorization: Bearer …"',
      );
    if (session.id === undefined) return skipped("The server keeps no sessions.");
    const opens = gate.request?.method === "initialize";
    const method = opens
      ? context.capabilities.tools
        ? "tools/list"
        : session.usual
      : (gate.request?.method as string);
    const control = await working(session.request(method));
    const answer = await session.request(method, {}, { edit: anonymous });
    const what = `${method} with a session id and no token`;
    // The right status is another check's matter.
    const refused: Expectation = { ...status(401), holds: () => !answer.ok };
    const first =
      unlessTurnedBack(what, answer) ?? compare({ what, expect: [refused] }, answer, control);
    // A server that lets anyone open a session may let anyone listen to it and end it.
    if (!opens) return first;
    const unserved: Expectation = { ...status(401), holds: (reply) => (reply.status ?? 0) >= 300 };
    const also = (token: string, edit: Edit, before: Outcome) => {
      const comparison = { what: `A request with a session id and ${token}`, expect: [unserved] };
      const probe = expecting(comparison, edit, ["a notification", ...OTHER_VERBS]);
      return inOtherPlaces(context, { ...probe, seesRefusals: true }, before);
    };
    const madeUp = edits(anonymous, setHeader("Authorization", JUNK));
    return also("a made-up token", madeUp, await also("no token", anonymous, first));
  },
});
