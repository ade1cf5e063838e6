/**
 * A secret may lie across two frames, and only whole JSON can be read. So the pieces of a stream
 * are held until they make whole lines, or a whole body. Pieces without a secret go on as they came.
 */
import { mediaType } from "../../wire/headers.ts";
import { MAX_MESSAGE_BYTES, scanNesting } from "../../wire/json.ts";
import { fromBuffer, toBuffer, type Bytes } from "../bytes.ts";
import type { Frame, FrameOf } from "../frames.ts";

export type Piece = FrameOf<"data" | "stdin" | "stdout" | "stderr">;

interface Held {
  pieces: Piece[];
  size: number;
}

const sizeOf = ({ text, base64 }: Bytes) => (text ?? base64 ?? "").length;
const join = (pieces: Piece[]) => Buffer.concat(pieces.flatMap((piece) => toBuffer(piece) ?? []));

export class HeldPieces {
  readonly #held = new Map<string, Held>();
  /** The channels whose body is one JSON text, which may run over many lines. */
  readonly #documents = new Set<number>();

  constructor(private readonly redact: (bytes: Bytes, kind: Piece["kind"]) => Bytes) {}

  began(response: FrameOf<"response">): void {
    if (mediaType(response.headers)?.endsWith("json")) this.#documents.add(response.channel);
  }

  push(piece: Piece): Frame[] {
    const { at, channel, kind } = piece;
    if (sizeOf(piece) === 0) return [...this.release(channel, kind), piece];
    const key = `${channel} ${kind}`;
    const held = this.#held.get(key) ?? { pieces: [], size: 0 };
    const byLine = !this.#documents.has(channel);
    if (endsUnit(held, piece, byLine) || held.size > MAX_MESSAGE_BYTES) {
      this.#held.delete(key);
      return this.#redacted([...held.pieces, piece]);
    }
    const bytes = toBuffer(piece) ?? Buffer.alloc(0);
    const cut = byLine ? bytes.lastIndexOf("\n") + 1 : 0;
    if (cut === 0) {
      held.pieces.push(piece);
      held.size += bytes.length;
      this.#held.set(key, held);
      return [];
    }
    const part = (from: number, to?: number): Piece => {
      return { at, channel, kind, ...fromBuffer(bytes.subarray(from, to)) };
    };
    this.#held.set(key, { pieces: [part(cut)], size: bytes.length - cut });
    return this.#redacted([...held.pieces, part(0, cut)]);
  }

  /** What is held of these streams, which have ended. */
  release(channel: number, ...kinds: Piece["kind"][]): Frame[] {
    this.#documents.delete(channel);
    return kinds.flatMap((kind) => {
      const held = this.#held.get(`${channel} ${kind}`);
      this.#held.delete(`${channel} ${kind}`);
      return this.#redacted(held?.pieces ?? []);
    });
  }

  releaseAll(): Frame[] {
    const all = [...this.#held.values()];
    this.#held.clear();
    return all.flatMap(({ pieces }) => this.#redacted(pieces));
  }

  #redacted(pieces: Piece[]): Frame[] {
    const last = pieces.at(-1);
    if (!last) return [];
    const { at, channel, kind } = last;
    const whole = pieces.length === 1 ? last : fromBuffer(join(pieces));
    const redacted = this.redact(whole, kind);
    const same = redacted.text === whole.text && redacted.base64 === whole.base64;
    return same ? pieces : [{ at, channel, kind, ...redacted }];
  }
}

function endsUnit({ pieces }: Held, piece: Piece, byLine: boolean): boolean {
  const end = (piece.text ?? toBuffer(piece)?.toString("latin1") ?? "").slice(-8);
  if (byLine && /[\r\n]$/.test(end)) return true;
  if (!/[}\]]\s*$/.test(end)) return false;
  const text = pieces.length === 0 && piece.text ? piece.text : join([...pieces, piece]).toString();
  const { depth, deepest } = scanNesting(text, 0);
  return depth === 0 && deepest > 0 && piece.kind !== "stderr";
}
