/** What the variations of several areas share. */
import type { Draft, Edit } from "../../client/draft.ts";
import type { JsonObject } from "../../wire/json.ts";

export const VENDOR = "invalid.mcp-witness";

export const onRequest =
  (change: (message: JsonObject, draft: Draft) => void): Edit =>
  (draft) => {
    if (draft.message?.method && "id" in draft.message) change(draft.message, draft);
  };

/** The requests that follow the handshake. */
export const onLater = (change: (message: JsonObject, draft: Draft) => void): Edit =>
  onRequest((message, draft) => message.method !== "initialize" && change(message, draft));

export const onPost =
  (edit: Edit): Edit =>
  (draft) =>
    draft.message && edit(draft);

/** The id comes back in the response, which shows how the server decoded it. */
export const idNotAscii = onLater((message) => (message.id = `€ü語😀-${Number(message.id)}`));

/** The offset just after the first byte of the first character that has several. */
export const insideCharacter = (bytes: Buffer) => bytes.findIndex((byte) => byte > 0x7f) + 1;
