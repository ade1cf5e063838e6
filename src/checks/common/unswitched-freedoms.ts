/** The permissions of a server that need no freedom, by the id of their clause. */

/** The clean demo makes use of these. */
export const ALWAYS_USED: readonly string[] = [
  "elicitation.asked",
  "elicitation.mode-optional",
  "headers.param-annotated",
  "progress.sent",
  "resources.templates-offered",
  "sessions.assigned",
  "streams.resumable",
  "versioning.dual-era",
];

/** These change nothing that a client of the standard protocol could see, for the reason given. */
export const NEVER_SEEN: Record<string, string> = {
  "cancellation.reason-shown": "It concerns what a peer logs or shows.",
  "http.custom-auth": "It takes a private agreement with the client.",
  "json-schema.remote-refs-opt-in": "It concerns how a peer validates, not what it sends.",
  "jsonrpc.result-type-extended": "It takes a client that declares the extension.",
  "lifecycle.progress-resets-timeout": "It concerns how long a peer waits.",
  "rfc.redirect": "It leaves a choice to the client. A redirect itself is one of the faults.",
  "stdio.custom-transports": "It takes a client of that transport.",
};
