/** Faults in the shape of results. */
import { arrayAt, isObject, objectAt, type JsonObject } from "../../../../wire/json.ts";
import type { Definition } from "../../../kit/definition.ts";
import { PIXEL } from "../../orders/index.ts";
import { editResult } from "../../wrap.ts";
import { from, MODERN_ONLY, tripping } from "./fault.ts";

/** Adds a prompt with one message, at the head of the list. */
const prompting = (name: string, content: JsonObject) => ({
  setup: ({ prompts }: Definition) =>
    void prompts.unshift({ listing: { name }, get: () => [{ role: "user", content }] }),
});

const editFirst = (method: string, member: string, edit: JsonObject) =>
  editResult(method, (result) => {
    const [first, ...rest] = arrayAt(result, member);
    if (isObject(first)) result[member] = [{ ...first, ...edit }, ...rest];
  });

export const contentFaults = [
  tripping(
    "shape/server-messages",
    "Sends null for a prompt's missing description.",
    editFirst("prompts/list", "prompts", { description: null }),
  ),
  tripping(
    "content/base64",
    "Sends an image as a data: URL.",
    prompting("logo_as_url", {
      type: "image",
      mimeType: "image/png",
      data: `data:image/png;base64,${PIXEL}`,
    }),
  ),
  tripping(
    "content/media-type",
    "Gives an image the media type png.",
    prompting("logo_as_png", { type: "image", mimeType: "png", data: PIXEL }),
  ),
  tripping("content/last-modified", "Writes lastModified as an HTTP date.", {
    ...from("2025-06-18"),
    ...editFirst("resources/list", "resources", {
      annotations: { lastModified: "Thu, 01 Jan 2026 00:00:00 GMT" },
    }),
  }),
  tripping("resources/uri-syntax", "Lists a bare path as a resource's URI.", {
    setup: ({ resources }) =>
      void resources.push({
        listing: { uri: "/reports/latest", name: "latest" },
        read: () => ({ text: "Nothing to report." }),
      }),
  }),
  tripping("resources/template-syntax", "Lists a template with an unclosed brace.", {
    setup: ({ templates }) =>
      void templates.push({
        listing: { uriTemplate: "orders://region/{name", name: "region" },
        read: () => undefined,
      }),
  }),
  tripping("caching/hints", "Leaves ttlMs out of what it reads.", {
    ...MODERN_ONLY,
    ...editResult("resources/read", (result) => delete result.ttlMs),
  }),
  tripping(
    "completion/at-most-100",
    "Suggests 101 values.",
    editResult("completion/complete", (result) => {
      const values = Array.from({ length: 101 }, (_, index) => `A-${index}`);
      result.completion = { ...objectAt(result, "completion"), values, total: values.length };
    }),
  ),
];
