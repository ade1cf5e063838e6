/** How the protocol uses JSON Schema. */
import { defineClauses } from "../../spec/define.ts";

export const jsonSchemaClauses = defineClauses("json-schema", {
  valid: {
    binds: "both",
    at: "b8sefa",
    summary: "A schema is valid in the dialect that it names, or in 2020-12 if it names none.",
  },
  dialectNamed: {
    binds: "both",
    at: "97yl9b",
    summary: "A schema can name another dialect in `$schema`.",
  },
  defaultSupported: {
    binds: "both",
    at: "pbww4l 3nxedi ajrxd3",
    summary: "A peer understands 2020-12, and reads each schema in that schema's own dialect.",
  },
  defaultRecommended: {
    binds: "both",
    at: "1iwk55",
    summary: "Schemas are best written in 2020-12.",
  },
  unsupportedDialectRefused: {
    binds: "both",
    at: "qx0hzo",
    summary: "A peer that lacks a schema's dialect says so in an error.",
    unseen: "A server is sent no schema, and a client's error goes to its user.",
  },
  noRemoteRefs: {
    binds: "both",
    at: "8olvom 6m47k4",
    summary: "A peer fetches no `$ref` from the network unless its user turns that on.",
  },
  remoteRefsOptIn: {
    binds: "both",
    at: "6m47k4",
    level: "MAY",
    summary: "Fetching remote references can be offered as an option.",
  },
  unresolvedRefused: {
    binds: "both",
    at: "ia0lsw",
    summary:
      "A schema with a reference that cannot be resolved is refused, not taken to allow everything.",
    unseen: "Validation stays inside the program.",
  },
  bounded: {
    binds: "both",
    at: "zegwjt",
    summary: "A validator limits the depth, size or time that it spends on a schema.",
    unseen: "No limit is set, and finding one would take a harmful schema.",
  },
});
