/** Permitted changes to a server's answers, which the demo and the probe both make. */
import { editAnswer, editCapabilities } from "../../server/demo/wrap.ts";
import type { Layer } from "../../server/kit/layer.ts";
import { has } from "../../spec/revisions.ts";
import type { Header } from "../../wire/headers.ts";
import { isObject, objectAt } from "../../wire/json.ts";

export const editHeaders = (edit: (headers: Header[]) => Header[]): Layer =>
  editAnswer((answer) => (answer.headers = edit(answer.headers)));

export const spellNames = (spell: (name: string) => string) =>
  editHeaders((headers) => headers.map(([name, value]) => [spell(name), value]));

export const withComments = (event: string) => `: a comment\n\n:\n${event}`;

export const vendorMeta: Layer = {
  outgoing(message) {
    const body = objectAt(message, "result") ?? objectAt(message, "params");
    if (!body) return;
    body._meta = { ...objectAt(body, "_meta"), "com.example-shop/trace_id.v-2": [1], plain: null };
  },
};

export const ownCapabilities = editCapabilities((capabilities, { revision }) => {
  capabilities.experimental = { "com.example/fast-lane": {} };
  capabilities["com.example/ledger"] = { version: 2 };
  if (revision && has(revision, "roundTrips")) capabilities.extensions = { "com.example/x": {} };
});

export const ownMembers: Layer = {
  outgoing({ result }, { request }) {
    if (isObject(result) && /\/(list|read|get|call)$|^initialize$/.test(request?.method ?? "")) {
      result.servedBy = { shard: 3 };
    }
  },
};
