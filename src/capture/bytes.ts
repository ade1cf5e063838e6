import { isUtf8 } from "node:buffer";

export interface Bytes {
  text?: string;
  base64?: string;
}

export function fromBuffer(buffer: Buffer): Bytes {
  return isUtf8(buffer) ? { text: buffer.toString() } : { base64: buffer.toString("base64") };
}

/** Undefined when the capture does not hold the bytes. */
export function toBuffer({ text, base64 }: Bytes): Buffer | undefined {
  if (text !== undefined) return Buffer.from(text);
  return base64 === undefined ? undefined : Buffer.from(base64, "base64");
}
