/** A server's process: exactly the bytes that the caller writes go in, and lines come out. */
import { existsSync } from "node:fs";
import { fromBuffer } from "../capture/bytes.ts";
import { Tape, type Channel } from "../capture/tape.ts";
import { codeOf, messageOf } from "../errors.ts";
import { LineReader, type Line } from "../wire/lines.ts";
import { ABORTED, TOO_DEEP, TOO_LARGE, type Failure } from "./failure.ts";
import { Changing, type LinkOptions } from "./link.ts";
import { launch, type Family } from "./processes.ts";
import type { StdioTarget } from "./target.ts";

const STDERR_KEPT = 4000;
const STDERR_RECORDED = 1 << 20;
/** How long a process gets to leave after its input closes, and again after SIGTERM. */
const GRACE_MS = 300;

/** It is `over` once the process has exited, or could not start. */
export class StdioLink extends Changing {
  /** Hears each line of the standard output. */
  onLine: (line: Line) => void = () => {};
  /** How the process ended: "code 1", "SIGSEGV". */
  exit?: string;
  /** Why no more answers will come. */
  failure?: Failure;
  /** The end of what it wrote to its standard error. */
  stderr = "";
  readonly tape: Tape;
  readonly #channel: Channel;
  readonly #reader = new LineReader((line) => this.#line(line));
  #family?: Family;
  #closing?: Promise<void>;
  #stderrBytes = 0;

  /** Never throws: a command that cannot start ends the link with a `failure`. */
  constructor(
    private readonly target: StdioTarget,
    private readonly options: LinkOptions = {},
  ) {
    super();
    this.tape = options.tape ?? new Tape();
    this.#channel = this.tape.open();
    this.#channel({ kind: "spawn", command: target.command });
    if (options.signal?.aborted) {
      this.#end({ ...ABORTED, unsent: true });
      return;
    }
    options.signal?.addEventListener("abort", this.#abort);
    try {
      this.#family = launch(target);
      this.#attach(this.#family);
    } catch (error) {
      this.#end(this.#startFailure(error));
    }
  }

  /** What it has written since its last newline. */
  get unfinished(): string {
    return this.#reader.unfinished;
  }

  write(bytes: string | Buffer): void {
    const stdin = this.#family?.child.stdin;
    if (this.over || !stdin?.writable) return;
    const text = typeof bytes === "string" ? { text: bytes } : fromBuffer(bytes);
    this.#channel({ kind: "stdin", ...text });
    stdin.write(bytes);
  }

  /** Closes its standard input, which asks it to leave. */
  endInput(): void {
    const stdin = this.#family?.child.stdin;
    if (this.over || !stdin?.writable) return;
    this.#channel({ kind: "eof" });
    stdin.end();
  }

  /** Ends the process and its descendants: by closing its input, then SIGTERM, then SIGKILL. */
  close(failure?: Failure): Promise<void> {
    this.failure ??= failure;
    this.changed();
    return (this.#closing ??= this.#shutDown(failure ? 0 : GRACE_MS));
  }

  async #shutDown(graceMs: number): Promise<void> {
    this.endInput();
    const gone = (ms: number) => this.until(() => this.over, ms);
    if (!(await gone(graceMs))) this.#family?.kill("SIGTERM");
    await gone(GRACE_MS);
    this.#family?.kill("SIGKILL");
    await gone(5 * GRACE_MS);
  }

  readonly #abort = (): void => void this.close(ABORTED);

  #attach({ child }: Family): void {
    child.on("error", (error) => this.#end(this.#startFailure(error)));
    // A write to a process that has died fails too; its exit says more.
    child.stdin.on("error", () => {});
    child.stdout.on("data", (bytes: Buffer) => {
      if (this.failure) return;
      this.#channel({ kind: "stdout", ...fromBuffer(bytes) });
      this.#reader.push(bytes);
      this.changed();
    });
    child.stderr.on("data", (bytes: Buffer) => {
      this.stderr = (this.stderr + bytes.toString()).slice(-STDERR_KEPT);
      if ((this.#stderrBytes += bytes.length) > STDERR_RECORDED) return;
      this.#channel({ kind: "stderr", ...fromBuffer(bytes) });
    });
    child.on("exit", (code, signal) => {
      // A descendant may hold the pipes open, so "close" is not sure to follow.
      const timer = setTimeout(() => this.#exited(code, signal), GRACE_MS);
      child.on("close", () => {
        clearTimeout(timer);
        this.#exited(code, signal);
      });
    });
  }

  #line(line: Line): void {
    if (this.failure) return;
    if (line.kind === "too-large") void this.close(TOO_LARGE);
    else if (line.kind === "too-deep") void this.close(TOO_DEEP);
    else this.onLine(line);
  }

  #exited(code: number | null, signal: string | null): void {
    if (this.over) return;
    this.#reader.end();
    this.exit = signal ?? `code ${code}`;
    this.#channel({ kind: "exit", code, signal });
    this.#end({ kind: "exited", detail: `the process exited with ${this.exit}` });
  }

  #end(failure: Failure): void {
    this.failure ??= failure;
    this.options.signal?.removeEventListener("abort", this.#abort);
    this.#family?.kill("SIGKILL");
    for (const stream of this.#family?.child.stdio ?? []) stream?.destroy();
    this.changed(true);
  }

  #startFailure(error: unknown): Failure {
    const { command, cwd } = this.target;
    const causes: Record<string, string> = {
      ENOENT: `there is no command ${command[0]}`,
      EACCES: `${command[0]} is not executable`,
    };
    const detail =
      cwd !== undefined && !existsSync(cwd)
        ? `there is no folder ${cwd}`
        : (causes[codeOf(error) ?? ""] ?? messageOf(error));
    return { kind: "not-started", detail, unsent: true };
  }
}
