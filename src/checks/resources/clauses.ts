/** Resources and their templates. */
import { defineClauses } from "../../spec/define.ts";

export const resourceClauses = defineClauses("resources", {
  declared: {
    binds: "server",
    at: "q5sjyp",
    summary: "A server that has resources says so in its capabilities.",
  },
  listed: {
    binds: "server",
    at: "o6zccu",
    summary: "A server that declares resources answers `resources/list`.",
  },
  offered: {
    binds: "server",
    at: "2hu6kn",
    level: "SHOULD",
    summary: "A client can list and read the resources of a server that declares them.",
  },
  templatesOffered: {
    binds: "server",
    at: "3gum5y",
    level: "MAY",
    summary: "A server can offer templates for its resources.",
  },
  subscribable: {
    binds: "server",
    at: "kk4ijo",
    level: "SHOULD",
    summary: "A server that declares `subscribe` takes subscriptions to single resources.",
  },
  updatesSubscribed: {
    binds: "server",
    at: "qlymqz",
    level: "SHOULD",
    summary: "Only a client that has subscribed is told of a resource's update.",
  },
  sameForAll: {
    binds: "server",
    at: "uz75e6",
    summary: "The resources on offer depend on neither the connection nor earlier requests.",
  },
  setFree: {
    binds: "server",
    at: "uz75e6 ca6q5t",
    level: "MAY",
    summary: "The list of resources can be empty, change with time, and depend on the credentials.",
  },
  uniqueUris: {
    binds: "server",
    at: "u9n5pg",
    level: "SHOULD",
    summary: "No two resources of a server share a URI.",
  },
  severalContents: {
    binds: "server",
    at: "vsz57u",
    summary: "One read can return several contents.",
  },
  inputRequired: {
    binds: "server",
    at: "3hi835",
    summary: "A read can be answered with a request for more input.",
  },
  changeAnnounced: {
    binds: "server",
    at: "z5qq2s",
    summary: "A server that declares `listChanged` tells of each change to its resources.",
  },
  httpsFetchable: {
    binds: "server",
    at: "25cdtq szww1e",
    summary: "The https scheme is kept for what a client can fetch by itself.",
    unseen: "We contact no address but the target.",
  },
  xdgTypes: {
    binds: "server",
    at: "9rh6ta",
    summary: "A directory or other special file can have an XDG type such as `inode/directory`.",
  },
  uriSyntax: {
    binds: "server",
    at: "jqi2xq mbglh2",
    summary: "A resource's URI follows RFC 3986.",
  },
  templateSyntax: {
    binds: "server",
    at: "xn1vza",
    level: "SHOULD",
    summary: "A resource template follows RFC 6570.",
  },
  notFound: {
    binds: "server",
    at: "62b536 qe38b8 ur6fn0",
    summary:
      "A resource that does not exist gets an error: -32602 from 2026-07-28, and -32002 before.",
  },
  oldCodeAccepted: {
    binds: "client",
    at: "8qhvgy",
    summary: 'A client still reads -32002 as "not found".',
    unseen: "How a client reads an error stays inside it.",
  },
  urisValidated: {
    binds: "server",
    at: "oq88qu",
    summary: "A server checks each URI that it is asked for.",
  },
  accessControlled: {
    binds: "server",
    at: "70kdct 3sb6ri",
    summary: "A server checks who may use a sensitive resource.",
    unseen: "Only its operator knows who is meant to have access.",
  },
  pathsConfined: {
    binds: "server",
    at: "1iyj8k",
    summary: "A `file://` URI cannot lead out of what the server means to serve.",
    unseen: "A test would try to read files that are not on offer, which we never do.",
  },
});
