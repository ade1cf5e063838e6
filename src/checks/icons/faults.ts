import type { Fault } from "../../server/demo/switches.ts";
import { editResult } from "../../server/demo/wrap.ts";
import { span } from "../../spec/revisions.ts";
import { objectAt } from "../../wire/json.ts";
import { fault, LIST } from "../common/faults.ts";

export const faults: Fault[] = [
  fault(
    "icons/usable-scheme",
    "Gives a prompt an icon at a file: URI.",
    { revisions: span("2025-11-25") },
    editResult(LIST, (result) =>
      Object.assign(objectAt(result, "prompts", 0) ?? {}, { icons: [{ src: "file:///icon.png" }] }),
    ),
  ),
];
