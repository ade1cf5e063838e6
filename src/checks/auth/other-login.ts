/** Whether one user's login reaches what belongs to another's. */
import { setHeader, type Edit } from "../../client/draft.ts";
import { gist } from "../../client/gist.ts";
import { firstList } from "../../client/oauth/discovery.ts";
import type { Session } from "../../client/session.ts";
import type { Experiment, ExperimentContext } from "../../engine/experiment.ts";
import { broken, EndAttempt, held, inconclusive, skipped, working } from "../../engine/outcome.ts";
import { revisionsWith } from "../../spec/revisions.ts";
import { arrayAt, at } from "../../wire/json.ts";
import { claimsOf } from "../../wire/jwt.ts";
import { taskClauses } from "../tasks/clauses.ts";
import { taskExtensionClauses } from "../tasks/extension/clauses.ts";
import { declaring, someTasks } from "../tasks/extension/lifetime.ts";
import { needs, newTask } from "../tasks/lifetime.ts";
import { atTheGate } from "./discovery.ts";
import { oauthClauses } from "./oauth-clauses.ts";

/** Opaque tokens do not show their user, and a browser readily logs in as the same one again. */
const CAVEAT = "This is no fault if both logins are of the same user.";

const withoutOther = ({ options }: ExperimentContext) =>
  options.otherLogin === undefined &&
  skipped("It needs the login of a second user.", "--other-login NAME");

/** A working session of the other user, and the edit that makes any request theirs. */
export async function otherUser(
  context: ExperimentContext,
): Promise<{ session: Session; edit: Edit }> {
  const { link, options } = context;
  const { otherLogin: other = "" } = options;
  if (!link || (typeof other !== "string" && !link.credentials.isFor(other))) {
    throw new EndAttempt(skipped("The other login is for another server."));
  }
  if (typeof other !== "string") await other.ready(link.credentials.renewal);
  const token = typeof other === "string" ? other : other.token;
  const subject = claimsOf(token)?.sub;
  const own = link.credentials.login?.token;
  if (token === own || (subject !== undefined && subject === claimsOf(own ?? "")?.sub)) {
    throw new EndAttempt(skipped("Both logins are of the same user."));
  }
  const edit = setHeader("Authorization", `Bearer ${token}`);
  const session = await context.dial({ edit });
  await working(firstList(session));
  return { session, edit };
}

export const sessionOfOther = atTheGate({
  id: "auth/session-of-other",
  title: "A session is closed to another user",
  headline: "Another user's token opens a session",
  clause: oauthClauses.accessChecked,
  revisions: revisionsWith("sessions"),
  transports: ["http"],
  withoutOAuth: true,
  // No sentence says that a session is something that a token has to be entitled to.
  atMost: "warn",
  fix: "Keep the user with each session, and answer 404 when another user's token comes with its id.",
  unless: withoutOther,
  async run({ dated }, context) {
    if (!dated) return skipped("It needs a session, and so a login.");
    if (context.session.id === undefined) return skipped("The server keeps no sessions.");
    if (!context.parallelSessions) return skipped("The server holds one session at a time.");
    const { edit } = await otherUser(context);
    // A server may end a session that it sees misused, so this one is not shared.
    const session = await context.open();
    const control = await working(firstList(session));
    const answer = await session.request(control.request?.method as string, {}, { edit });
    const what = "A request with one user's session id and another user's token";
    if (answer.ok) return broken(`${what} was served. ${CAVEAT}`, { answer, control });
    const refused =
      answer.response !== undefined || [400, 401, 403, 404].includes(answer.status ?? 0);
    return (refused ? held : inconclusive)(`${what} got ${gist(answer)}.`);
  },
});

export const taskOfOther: Experiment = {
  id: "auth/task-of-other",
  title: "A task is closed to another user",
  headline: "Another user can see a task",
  party: "server",
  clause: [taskClauses.boundToLogin, taskExtensionClauses.boundToLogin],
  transports: ["http"],
  single: true,
  seesRefusals: true,
  fix: "Keep the user with each task, and treat it as unknown in any other user's requests.",
  unless: (context) =>
    (context.era === "legacy" && needs("requests", "tools", "call")(context)) ||
    withoutOther(context),
  async run(context) {
    const modern = context.era === "modern";
    const { taskId, created } = modern ? (await someTasks(context))[0] : await newTask(context);
    const params = modern ? declaring({ taskId }) : { taskId };
    const { session } = await otherUser(context);
    const answer = await session.request("tasks/get", params);
    const control = await working(context.session.request("tasks/get", params));
    const leak = (message: string, { steps } = answer) =>
      broken(`${message} ${CAVEAT}`, {
        control,
        trial: [...created.steps, ...steps],
        marks: [taskId],
      });
    if (answer.ok) return leak("tasks/get shows one user's task to another user.");
    if (!answer.response && answer.status !== 403 && answer.status !== 404) {
      return inconclusive(`Another user's tasks/get got ${gist(answer)}.`, { answer });
    }
    const list =
      !modern && at(context.capabilities, "tasks", "list")
        ? await session.request("tasks/list")
        : undefined;
    if (list && arrayAt(list.result, "tasks").some((task) => at(task, "taskId") === taskId)) {
      return leak("tasks/list shows one user's task to another user.", list);
    }
    return held(`Another user's tasks/get got ${gist(answer)}.`);
  },
};
