import { closeSync, mkdirSync, openSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { fileError } from "../errors.ts";
import type { CaptureHeader, Frame } from "./frames.ts";
import { Redactor } from "./redact.ts";

/** A header with the usual values: it starts now, is redacted and shows everything. */
export function captureHeader(
  source: CaptureHeader["source"],
  rest: Partial<Pick<CaptureHeader, "startedAt" | "redacted" | "blind" | "notes">> = {},
): CaptureHeader {
  const usual = { startedAt: new Date().toISOString(), redacted: true, blind: [], notes: [] };
  return { kind: "mcp-witness-capture", format: 1, source, ...usual, ...rest };
}

/**
 * Writes each frame at once, so that a killed process leaves a readable file. When the header says
 * `redacted`, the frames go through the redactor.
 */
export class CaptureWriter {
  #file: number | undefined;
  readonly #redactor: Redactor | undefined;

  constructor(
    private readonly path: string,
    header: CaptureHeader,
    redactor = new Redactor(),
  ) {
    this.#redactor = header.redacted ? redactor : undefined;
    try {
      mkdirSync(dirname(path), { recursive: true });
      this.#file = openSync(path, "w", 0o600);
    } catch (error) {
      throw fileError("write", path, error);
    }
    this.#append([this.#redactor?.value(header) ?? header]);
  }

  /** Returns the frames as they were written. After `close` it writes nothing. */
  write(frame: Frame): Frame[] {
    const frames = this.#redactor?.frame(frame) ?? [frame];
    this.#append(frames);
    return frames;
  }

  close(): void {
    if (this.#file === undefined) return;
    try {
      this.#append(this.#redactor?.flush() ?? []);
    } finally {
      closeSync(this.#file);
      this.#file = undefined;
    }
  }

  #append(lines: object[]): void {
    if (this.#file === undefined || lines.length === 0) return;
    try {
      writeFileSync(this.#file, lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
    } catch (error) {
      throw fileError("write", this.path, error);
    }
  }
}
