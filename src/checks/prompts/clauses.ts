/** Prompts. */
import { defineClauses } from "../../spec/define.ts";

export const promptClauses = defineClauses("prompts", {
  declared: {
    binds: "server",
    at: "hw1vvb 31asao",
    summary: "A server that has prompts says so in its capabilities.",
  },
  listed: {
    binds: "server",
    at: "ae47ie",
    summary: "A server that declares prompts answers `prompts/list`.",
  },
  offered: {
    binds: "server",
    at: "ieck0y",
    level: "SHOULD",
    summary: "A client can list and get the prompts of a server that declares them.",
  },
  sameForAll: {
    binds: "server",
    at: "jykkds",
    summary: "The prompts on offer depend on neither the connection nor earlier requests.",
  },
  setFree: {
    binds: "server",
    at: "jykkds 5n3u4p",
    level: "MAY",
    summary: "The list of prompts can be empty, change with time, and depend on the credentials.",
  },
  uniqueNames: {
    binds: "server",
    at: "ywvaxh",
    level: "SHOULD",
    summary: "No two prompts of a server share a name.",
  },
  inputRequired: {
    binds: "server",
    at: "fkx8fg",
    summary: "`prompts/get` can be answered with a request for more input.",
  },
  changeAnnounced: {
    binds: "server",
    at: "y02r71 81oh5z",
    summary: "A server that declares `listChanged` tells of each change to its prompts.",
  },
  resourceLinks: {
    binds: "server",
    at: "j8g1rz",
    summary: "A prompt's message can link to a resource.",
  },
  unknownRefused: {
    binds: "server",
    at: "t62djn",
    summary: "A prompt that does not exist gets error -32602.",
  },
  missingArgumentRefused: {
    binds: "server",
    at: "dtuo9m rg9748",
    summary: "A request that lacks a required argument gets error -32602.",
  },
  internalErrors: {
    binds: "server",
    at: "8qo0af 9589z0 312z87 9qjg6e cwylpp psscmb",
    summary: "A server's own failure, in any feature, is error -32603.",
    unseen: "We cannot cause one, and an error does not show its real cause.",
  },
  capabilitiesRespected: {
    binds: "both",
    at: "02u9dx",
    summary: "Prompts are used only as far as they were declared.",
  },
  injectionPrevented: {
    binds: "both",
    at: "xtbg69",
    summary:
      "What goes into and comes out of a prompt is checked for injection and for forbidden access.",
    unseen: "What is harmful depends on the prompt and is not defined.",
  },
});
