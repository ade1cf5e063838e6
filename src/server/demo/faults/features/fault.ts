import { span, type Revision } from "../../../../spec/revisions.ts";
import { textResult, type Tool } from "../../../kit/definition.ts";
import type { Layer } from "../../../kit/layer.ts";
import type { Fault } from "../../switches.ts";
import { addTool } from "../../wrap.ts";

interface Parts extends Omit<Fault, "name" | "summary" | "trips"> {
  /** A tool to add. It is named after the fault, so that faults can be combined. */
  tool?: { listing?: Partial<Tool["listing"]>; run?: Tool["run"] };
}

/** A fault that is named after the check that it trips. In other revisions it answers cleanly. */
export function tripping(name: string, summary: string, { tool, ...parts }: Parts): Fault {
  const shows = (revision: Revision) => parts.revisions?.includes(revision) ?? true;
  const method: Layer["method"] = (call, next) =>
    parts.method && shows(call.revision) ? parts.method(call, next) : next(call);
  const run: Tool["run"] = (args, call) =>
    tool?.run && shows(call.revision) ? tool.run(args, call) : textResult("Done.");
  const adding = tool && addTool({ name: name.replace(/\W/g, "_"), ...tool.listing }, run);
  return { name, summary, trips: [name], ...parts, method, ...adding };
}

export const withTool = (listing: Partial<Tool["listing"]>, run?: Tool["run"]) => ({
  tool: { listing, run },
});

export const from = (first: Revision, last?: Revision) => ({ revisions: span(first, last) });
export const MODERN_ONLY = from("2026-07-28");
export const LEGACY_ONLY = from("2024-11-05", "2025-11-25");
