/** How a legacy server agrees on a version, and what it does with the version header. */
import type { Answer } from "../../client/answer.ts";
import { memberOf } from "../../client/draft.ts";
import { gist } from "../../client/gist.ts";
import { aResult } from "../../engine/expectations.ts";
import type { Experiment, ExperimentContext } from "../../engine/experiment.ts";
import { broken, held, inconclusive, working, type Outcome } from "../../engine/outcome.ts";
import { isRevision } from "../../spec/revisions.ts";
import { brief, stringAt } from "../../wire/json.ts";
import { INVENTED_VERSION } from "../versioning/unknown-version.ts";
import { lifecycleClauses } from "./clauses.ts";

/** The answer to an `initialize` that asks for this version. */
async function asking(
  context: ExperimentContext,
  protocolVersion: string,
): Promise<Answer | undefined> {
  const { greeting } = await context.open({
    edit: ({ message }) => {
      if (message?.method === "initialize") {
        memberOf(message, "params").protocolVersion = protocolVersion;
      }
    },
  });
  return greeting;
}

export const inventedVersion: Experiment = {
  id: "lifecycle/invented-version",
  title: "An unknown version gets a real one offered",
  headline: "An unknown version is not answered with a real one",
  party: "server",
  clause: lifecycleClauses.versionOffered,
  covers: [lifecycleClauses.latestOffered],
  fix: "Answer a version that you lack with a result that names the newest one that you speak.",
  session: "own",
  async run(context) {
    const answer = await asking(context, INVENTED_VERSION);
    const control = context.session.greeting;
    if (!answer) return inconclusive("The server opened no second stream.");
    const what = `initialize with the version ${INVENTED_VERSION}`;
    const offered = stringAt(answer.result, "protocolVersion");
    const assertion = `${aResult.jq} and .response.result.protocolVersion != "${INVENTED_VERSION}"`;
    const shown = { answer, control, assertion, final: context.transport === "stdio" };
    if (offered === INVENTED_VERSION) {
      const marks = [INVENTED_VERSION];
      return broken(`${what} was agreed to: the server echoes any version.`, { ...shown, marks });
    }
    if (isRevision(offered) && offered < context.revision) {
      return broken(
        `${what} was offered ${offered}, though the server speaks ${context.revision}.`,
        {
          ...shown,
          marks: [offered],
          clause: lifecycleClauses.latestOffered,
          assertion: `.response.result.protocolVersion >= "${context.revision}"`,
        },
      );
    }
    if (isRevision(offered)) return held(`${what} was offered ${brief(offered)}.`, shown);
    if (offered !== undefined) {
      return inconclusive(`${what} was offered ${brief(offered)}, which we do not know.`, shown);
    }
    return (await refusesAll(context)) ?? refusal(`${what} got ${gist(answer)}.`, answer, shown);
  },
};

/** A server that takes no second session has refused the session, not the version. */
async function refusesAll(context: ExperimentContext): Promise<Outcome | undefined> {
  if (context.transport === "stdio") return undefined;
  const { ready, greeting } = await context.open();
  return ready
    ? undefined
    : inconclusive("The server takes no second session.", { answer: greeting });
}

function refusal(message: string, answer: Answer, shown: object): Outcome {
  const { status = 0, response, body } = answer;
  // The specification's own example of an error is a refusal of the version.
  const orderly = status < 500 && (response ?? (status >= 400 && !/<html|<!doctype/i.test(body)));
  const marks = [answer.code ?? answer.status ?? []].flat().map(String);
  return broken(message, { ...shown, answer, marks, atMost: orderly ? "warn" : undefined });
}

export const versionEchoed: Experiment = {
  id: "lifecycle/version-echoed",
  title: "A version that it speaks is agreed to",
  headline: "A version that the server speaks is not agreed to",
  party: "server",
  clause: lifecycleClauses.versionEchoed,
  fix: "When the client asks for a version that you speak, answer with that same version.",
  session: "own",
  explainedBy: [inventedVersion.id],
  unless({ session: { greeting }, revision }) {
    const asked = stringAt(greeting?.request, "params", "protocolVersion");
    return asked === revision && held(`We asked for ${revision}, and the server agreed to it.`);
  },
  async run(context) {
    const { revision } = context;
    const greeting = await asking(context, revision);
    if (!greeting) return inconclusive("The server opened no second stream.");
    const answer = await working(greeting);
    const offered = answer.result?.protocolVersion;
    const assertion = `.response.result.protocolVersion == "${revision}"`;
    if (offered === revision) return held(`It agreed to ${revision}.`, { answer, assertion });
    const message = `The server offers ${revision}, but asked for it, it answers ${brief(offered)}.`;
    const marks = [brief(offered)];
    return broken(message, { answer, control: context.session.greeting, assertion, marks });
  },
};
