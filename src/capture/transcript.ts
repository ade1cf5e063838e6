import type { Emit } from "./events.ts";
import type { CaptureHeader, Frame, FrameOf } from "./frames.ts";
import { Recent } from "./recent.ts";
import { Directory } from "./transcript/directory.ts";
import type { Follower } from "./transcript/follower.ts";
import { HttpStep } from "./transcript/http-step.ts";
import { Process } from "./transcript/process.ts";
import { Bystander, LoginStep, UndecidedStream, type Others } from "./transcript/sorting.ts";

const MAX_OPEN_CHANNELS = 20_000;

/** Turns frames into events: messages, paired and placed in their sessions. */
export class Transcript {
  /** How many HTTP exchanges were not MCP, by what they held. */
  readonly others: Others = new Map();
  readonly #open = new Recent<number, Follower>(MAX_OPEN_CHANNELS);
  readonly #directory: Directory;

  constructor(header: Pick<CaptureHeader, "source">, emit: Emit) {
    this.#directory = new Directory(header.source, emit);
  }

  push(frame: Frame): void {
    const follower = frame.kind === "request" ? this.#sort(frame) : this.#followerOf(frame);
    follower?.push(frame);
    if (frame.kind === "end" || frame.kind === "exit") this.#open.delete(frame.channel);
  }

  end(): void {
    for (const follower of this.#open.values()) follower.abandon();
    this.#directory.end();
  }

  #followerOf(frame: Frame): Follower | undefined {
    const known = this.#open.get(frame.channel);
    if (frame.kind === "spawn" || (!known && (frame.kind === "stdin" || frame.kind === "stdout"))) {
      const command = frame.kind === "spawn" ? frame.command : undefined;
      return this.#open.set(frame.channel, new Process(this.#directory, command));
    }
    return known;
  }

  #sort(frame: FrameOf<"request">): Follower {
    const directory = this.#directory;
    const arrival = directory.read(frame);
    // Metadata is fetched with MCP's version header, and from wherever the challenge points.
    const mayBeMetadata = frame.method === "GET" && !directory.knows(frame.url);
    const step =
      (arrival.mcp === true && !mayBeMetadata) || frame.method === "OPTIONS"
        ? undefined
        : directory.logins.place(frame, arrival.body);
    if (step)
      return this.#open.set(
        frame.channel,
        new LoginStep(step, arrival, directory.logins, this.others),
      );
    const follower =
      arrival.mcp === "maybe"
        ? new UndecidedStream(directory, arrival, this.others)
        : arrival.mcp
          ? new HttpStep(directory.place(arrival), arrival, directory)
          : new Bystander(frame, this.others);
    return this.#open.set(frame.channel, follower);
  }
}
