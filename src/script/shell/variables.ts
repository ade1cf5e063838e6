/** The shell variables of a repro: secrets, and values that the server makes up anew each time. */
import { PLACEHOLDER } from "../../placeholders.ts";
import { issuedKey, slotKey, type RecordedStep } from "../recorded.ts";
import { partsOf } from "../slots.ts";
import type { Issued } from "../step.ts";
import type { Part } from "./words.ts";

const REDACTED = new RegExp(PLACEHOLDER, "g");

const STEMS: Record<Issued["kind"], string> = {
  session: "SESSION",
  event: "EVENT",
  endpoint: "ENDPOINT",
  cursor: "CURSOR",
  taskId: "TASK",
  requestState: "STATE",
  id: "REQUEST_ID",
};

export class ShellVariables {
  readonly #carried = new Map<string, string>();
  readonly #secrets = new Map<string, string>();
  readonly #counts = new Map<string, number>();

  /** The environment variables that stand for redacted values. */
  get secrets(): string[] {
    return [...this.#secrets.values()];
  }

  /** Names the variable for a value that this step gives to later ones. */
  declare(step: RecordedStep, issued: Issued): string {
    const name = this.#fresh(STEMS[issued.kind]);
    this.#carried.set(issuedKey(step.name, issued), name);
    return name;
  }

  /** A step's text with variables for its slots and secrets. `hint` names those for secrets. */
  partsOf(text: string, hint = "SECRET"): Part[] {
    return partsOf(text).flatMap((part) => {
      if (typeof part === "string") return this.#withSecrets(part, hint);
      const variable = this.#carried.get(slotKey(part));
      return variable ? { variable } : (part.recorded ?? "");
    });
  }

  #withSecrets(text: string, hint: string): Part[] {
    const found = text.match(REDACTED) ?? [];
    return text.split(REDACTED).flatMap((piece, index): Part[] => {
      const placeholder = found[index];
      return placeholder ? [piece, { variable: this.#secret(placeholder, hint) }] : [piece];
    });
  }

  #secret(placeholder: string, hint: string): string {
    const stem = `MCP_${hint.toUpperCase().replace(/\W/g, "_").replace(/^MCP_/, "")}`;
    const name = this.#secrets.get(placeholder) ?? this.#fresh(stem);
    this.#secrets.set(placeholder, name);
    return name;
  }

  #fresh(stem: string): string {
    const count = (this.#counts.get(stem) ?? 0) + 1;
    this.#counts.set(stem, count);
    return count === 1 ? stem : this.#fresh(`${stem}_${count}`);
  }
}
