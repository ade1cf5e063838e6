/** The capture format: JSON Lines, a header and then one frame a line. */
import { z } from "zod";

export const headersSchema = z.array(z.tuple([z.string(), z.string()]));

/** Bytes stand as `text` when they are UTF-8 and as `base64` otherwise. Neither means unknown. */
const bytes = { text: z.string().optional(), base64: z.string().optional() };

const frame = {
  /** Milliseconds since the capture's `startedAt`. */
  at: z.number(),
  /** Numbers an HTTP exchange or a process. */
  channel: z.number(),
};

/**
 * What a recorder changed in this message on its way, each as the origin that it found and the one
 * that it put. The frame itself reads as if client and server had met directly.
 */
const rewritten = z
  .array(z.object({ name: z.string(), from: z.string(), to: z.string() }))
  .optional();

export const endingSchema = z.enum([
  "complete",
  "client-closed",
  "server-closed",
  /** No connection was made, so the request never left. */
  "unsent",
  /** The source does not say, or lacks the body. */
  "unknown",
]);

export const frameSchema = z.discriminatedUnion("kind", [
  z.object({
    ...frame,
    kind: z.literal("request"),
    method: z.string(),
    url: z.string(),
    httpVersion: z.string().optional(),
    headers: headersSchema,
    rewritten,
    ...bytes,
  }),
  z.object({
    ...frame,
    kind: z.literal("response"),
    status: z.number(),
    statusText: z.string().optional(),
    headers: headersSchema,
    rewritten,
  }),
  /** A piece of a response's body, with transfer and content codings undone. */
  z.object({ ...frame, kind: z.literal("data"), ...bytes }),
  z.object({ ...frame, kind: z.literal("end"), how: endingSchema, error: z.string().optional() }),
  z.object({ ...frame, kind: z.literal("spawn"), command: z.array(z.string()) }),
  z.object({ ...frame, kind: z.enum(["stdin", "stdout", "stderr"]), ...bytes }),
  /** The client closed the process's standard input. */
  z.object({ ...frame, kind: z.literal("eof") }),
  z.object({
    ...frame,
    kind: z.literal("exit"),
    code: z.number().nullable(),
    signal: z.string().nullable(),
  }),
]);

export const captureHeaderSchema = z.object({
  kind: z.literal("mcp-witness-capture"),
  format: z.literal(1),
  /** What wrote it. In a capture from `check`, the client misbehaves on purpose. */
  source: z.enum(["check", "record", "probe", "har", "text"]),
  startedAt: z.string(),
  redacted: z.boolean(),
  /** What the source cannot be trusted to show. */
  blind: z.array(z.enum(["header-case", "credentials", "headers", "timing"])),
  /** What was changed on the way, such as the `Host` header. */
  notes: z.array(z.string()),
});

export type Frame = z.infer<typeof frameSchema>;
export type FrameOf<Kind extends Frame["kind"]> = Frame & { kind: Kind };
export type Rewrite = NonNullable<z.infer<typeof rewritten>>[number];
export type Ending = z.infer<typeof endingSchema>;
export type CaptureHeader = z.infer<typeof captureHeaderSchema>;
export type FrameSink = (frame: Frame) => void;

export interface Capture {
  header: CaptureHeader;
  /** In batches, in order of time. It can be read once. */
  frames: AsyncIterable<Frame[]>;
  /** Complete once `frames` has been read to its end. */
  warnings: string[];
}
