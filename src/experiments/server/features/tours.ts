/** Traffic for the rules of features to judge. */
import { listAll } from "../../../client/lists.ts";
import { ELICITATION, SAMPLING } from "../../../judge/rules/features/asks.ts";
import { declares } from "../../../judge/rules/features/reading.ts";
import { LISTS } from "../../../spec/lists.ts";
import { has, LEGACY, MODERN } from "../../../spec/revisions.ts";
import type { JsonObject } from "../../../wire/json.ts";
import type { Request } from "../../../wire/jsonrpc.ts";
import type { Tour } from "../../../engine/experiment.ts";
import {
  callEach,
  calls,
  completions,
  inputCalls,
  MODEST,
  prompts,
  reads,
  succeeded,
} from "./samples.ts";

/** A server that lacks a method may well ignore it, and nothing depends on the answer. */
const UNDECLARED_WAIT_MS = 1000;

export const features: Tour = {
  tour: "lists, reads, prompts, completions and calls",
  async run(lab) {
    await Promise.all([reads(lab), prompts(lab), completions(lab), calls(lab)]);
    for (const { member, method } of Object.values(LISTS)) {
      const { ended, pages } = await lab.list(member);
      if (ended === "too-many-pages") lab.note(`We read only ${pages.length} pages of ${method}.`);
    }
  },
};

/** Shows the rules whether our use changed a list, which a server with `listChanged` has to announce. */
export const secondReading: Tour = {
  tour: "the lists once more",
  transports: ["stdio", "sse"],
  revisions: LEGACY,
  async run(lab) {
    if (lab.options.quick) return;
    await Promise.all([reads(lab), prompts(lab), calls(lab)]);
    for (const { member, capability } of [LISTS.tools, LISTS.resources, LISTS.prompts]) {
      const complete = (await lab.list(member)).ended === "complete";
      if (complete && declares(lab.capabilities, capability, "listChanged"))
        await listAll(lab.session, member);
    }
  },
};

export const undeclared: Tour = {
  tour: "lists that are not declared",
  async run({ session, capabilities }) {
    await Promise.all(
      [LISTS.tools, LISTS.resources, LISTS.prompts]
        .filter(({ capability }) => !declares(capabilities, capability))
        .map(({ method }) => session.request(method, {}, { timeoutMs: UNDECLARED_WAIT_MS })),
    );
  },
};

export const inputRequests: Tour = {
  tour: "tools that ask for input",
  revisions: MODERN,
  run: async (lab) => void (await inputCalls(lab)),
};

/** No person and no model stands behind us, so we supply nothing that a tool could act on. */
function noInput({ method }: Request): JsonObject | undefined {
  if (method === ELICITATION) return { action: "cancel" };
  const nothing = { role: "assistant", content: { type: "text", text: "" }, model: "none" };
  return method === SAMPLING ? nothing : undefined;
}

/** Roots are left out: a server may put a client's roots in place of its own settings. */
export const serverRequests: Tour = {
  tour: "tools that send requests",
  revisions: LEGACY,
  session: "own",
  async run(lab) {
    const first = await calls(lab);
    const served = new Set(
      first
        .filter(({ answer }) => succeeded(answer) || !answer.response)
        .map(({ callable }) => callable.name),
    );
    const promising = lab.roomy && served.size < first.length;
    if (first.length === 0 || (lab.options.quick && !promising)) return;
    const capabilities = has(lab.revision, "elicitation") ? MODEST : { sampling: {} };
    const session = await lab.open({ capabilities, onRequest: noInput });
    if (!session.ready) return;
    // Some servers list a tool only for a client that can serve it.
    const { items } = await listAll(session, "tools");
    await callEach(
      lab,
      session,
      lab.calls.callable(items).filter(({ name }) => !served.has(name)),
    );
  },
};

export const tours = [features, secondReading, undeclared, inputRequests, serverRequests];
