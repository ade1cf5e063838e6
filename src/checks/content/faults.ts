import { PIXEL } from "../../server/demo/orders/index.ts";
import type { Fault } from "../../server/demo/switches.ts";
import type { ServerDefinition } from "../../server/kit/definition.ts";
import type { JsonObject } from "../../wire/json.ts";
import { editFirst, featureFault, from } from "../common/faults.ts";

/** Adds a prompt with one message, at the head of the list. */
const prompting = (name: string, content: JsonObject) => ({
  setup: ({ prompts }: ServerDefinition) =>
    void prompts.unshift({ listing: { name }, get: () => [{ role: "user", content }] }),
});

export const faults: Fault[] = [
  featureFault(
    "content/base64",
    "Sends an image as a data: URL.",
    prompting("logo_as_url", {
      type: "image",
      mimeType: "image/png",
      data: `data:image/png;base64,${PIXEL}`,
    }),
  ),
  featureFault(
    "content/media-type",
    "Gives an image the media type png.",
    prompting("logo_as_png", { type: "image", mimeType: "png", data: PIXEL }),
  ),
  featureFault("content/last-modified", "Writes lastModified as an HTTP date.", {
    ...from("2025-06-18"),
    ...editFirst("resources/list", "resources", {
      annotations: { lastModified: "Thu, 01 Jan 2026 00:00:00 GMT" },
    }),
  }),
];
