// Faults that each break one MUST in one place only. `duty` names a duty of server.js, `when` picks
// the place, and `check` must report it. No other check may fail, unless the fault `spreads`.
const on = (method) => (r) => r.method === method;
const verb = (name) => (r) => r.verb === name;
const both = (a, b) => (r) => a(r) && b(r);
const always = () => true;
const notification = (r) => r.notification;
const failed = (r) => r.failed;
const stringId = (r) => typeof r.id === "string";
const vendorKey = (r) =>
  Object.keys(r.params?._meta ?? {}).some((key) => /^(?!io\.).*\//.test(key));
const lowerCase = (r) => r.rawHeaders.includes("mcp-session-id");
const unknown = (r) => /witness/.test(r.method);

const faultsOf = (era, transport, rows) =>
  rows.map(([name, check, duty, when, more]) => ({
    ...{ name: `${name} (${era}, ${transport})`, era, transport, check, duty, when },
    ...more,
  }));
const SLOW = { slow: true };
/** `check` does not try this pair of places. */
const MISSED = { missed: true };
const GUARDED = { guarded: true };

// prettier-ignore
export const FAULTS = [
  ...faultsOf("legacy", "http", [
    ["Origin unchecked on GET", "http/foreign-origin", "origin", verb("GET")],
    ["Origin unchecked on DELETE", "http/foreign-origin", "origin", verb("DELETE")],
    ["Origin unchecked on initialize", "http/foreign-origin", "origin", on("initialize")],
    ["Origin unchecked on notifications", "http/foreign-origin", "origin", notification],
    ["Origin unchecked on tools/call", "http/foreign-origin", "origin", on("tools/call")],
    ["a foreign Origin gets 400 on GET", "http/foreign-origin", "origin-status", verb("GET")],
    ["version header unchecked on GET", "http/version-header-refused", "version", verb("GET")],
    ["version header unchecked on DELETE", "http/version-header-refused", "version", verb("DELETE")],
    ["version header unchecked on notifications", "http/version-header-refused", "version", notification],
    ["version header unchecked on ping", "http/version-header-refused", "version", on("ping")],
    ["an ended session still gets a stream", "sessions/ended-gets-404", "ended", verb("GET")],
    ["an ended session still takes notifications", "sessions/ended-gets-404", "ended", notification],
    ["an ended session still answers ping", "sessions/ended-gets-404", "ended", on("ping")],
    ["no token needed on GET", "auth/every-request", "token-present", verb("GET"), GUARDED],
    ["no token needed on DELETE", "auth/every-request", "token-present", verb("DELETE"), GUARDED],
    ["header case matters on GET", "http/header-name-case", "accept", both(verb("GET"), lowerCase)],
    ["header case matters on DELETE", "http/header-name-case", "accept", both(verb("DELETE"), lowerCase)],
    ["header case matters on notifications", "http/header-name-case", "accept", both(notification, lowerCase)],
    ["a charset is refused on tools/call", "http/content-type-charset", "accept", both(on("tools/call"), (r) => /charset/.test(r.headers["content-type"]))],
    ["a vendor's key is refused on prompts/get", "meta/vendor-key", "serve", both(on("prompts/get"), vendorKey)],
    ["a vendor's key is refused on notifications", "meta/vendor-key", "accept", both(notification, vendorKey)],
    ["a string id is refused on resources/read", "jsonrpc/id-types", "serve", both(on("resources/read"), stringId)],
    ["a negative id is refused", "jsonrpc/id-types", "serve", (r) => r.id < 0],
    ["an error loses a string id", "jsonrpc/id-echoed", "id", both(failed, stringId)],
    ["an unknown notification gets an error", "http/notification-202", "silence", unknown],
    ["an integer token comes back as a string", "progress/known-token", "token", (r) => typeof r.token === "number"],
    ["Origin unchecked in later sessions", "http/foreign-origin", "origin", both(verb("POST"), (r) => r.session?.nth > 1)],
    ["a second session silences the first", "jsonrpc/keeps-answering", "older-sessions", always],
    ["a second stream is JSON", "http/get-stream", "stream-type", (r) => r.nth > 1],
    ["two sessions share their ids", "jsonrpc/ids-per-client", "ids-per-client", always, { ...SLOW, spreads: true }],
    ["malformed input silences the session", "jsonrpc/keeps-answering", "hear", (r) => r.malformed],
    ["characters are decoded chunk by chunk", "http/chunked-body", "characters", always],
    ["a long body is cut off", "jsonrpc/any-spelling", "length", always],
    ["prompts/get answers with two lines of JSON", "jsonrpc/request-answered", "one-value", on("prompts/get")],
  ]),
  ...faultsOf("modern", "http", [
    ["Origin unchecked on server/discover", "http/foreign-origin", "origin", on("server/discover")],
    ["Origin unchecked on subscriptions/listen", "http/foreign-origin", "origin", on("subscriptions/listen")],
    ["version unchecked on tools/call", "versioning/unknown-version", "version", on("tools/call")],
    ["version unchecked on server/discover", "versioning/unknown-version", "version", on("server/discover")],
    ["capabilities not required on resources/read", "meta/missing-field", "meta-capabilities", on("resources/read")],
    ["Mcp-Method not compared on tools/call", "headers/mismatch-refused", "mcp-method wrong", on("tools/call")],
    ["Mcp-Method not required on server/discover", "headers/missing-refused", "mcp-method missing", on("server/discover")],
    ["Mcp-Name not compared on resources/read", "headers/mismatch-refused", "mcp-name wrong", on("resources/read")],
    ["Mcp-Name not compared on tools/call", "headers/mismatch-refused", "mcp-name wrong", on("tools/call")],
    ["Mcp-Name not compared on prompts/get", "headers/mismatch-refused", "mcp-name wrong", on("prompts/get")],
    ["Mcp-Name not required on tools/call", "headers/missing-refused", "mcp-name missing", on("tools/call")],
    ["the version header not compared on prompts/list", "headers/mismatch-refused", "mcp-protocol-version wrong", on("prompts/list")],
    ["Base64 not decoded on resources/read", "headers/name-base64", "base64", on("resources/read")],
    ["an unknown method under tools/ gets a result", "jsonrpc/unknown-method", "unknown-method", (r) => r.method.startsWith("tools/")],
    ["clientInfo is required on tools/call", "meta/client-info-optional", "serve", both(on("tools/call"), (r) => !r.params._meta["io.modelcontextprotocol/clientInfo"])],
    ["a subscription loses its string id", "subscriptions/id-carried", "subscription-id", stringId],
    ["a log level outlasts its request", "logging/request-scoped", "own-level", always],
    ["capabilities outlast their request", "round-trips/only-declared", "own-capabilities", always],
    ["overlapping requests get the latest id", "jsonrpc/overlapping-requests", "own-id", always, SLOW],
  ]),
  ...faultsOf("legacy", "stdio", [
    ["the empty id gets no answer", "jsonrpc/id-types", "answer", (r) => r.id === ""],
    ["the id 0 gets no answer", "jsonrpc/id-types", "answer", (r) => r.id === 0],
    ["tools/call loses a string id", "jsonrpc/id-echoed", "id", both(on("tools/call"), stringId)],
    ["ping needs params", "jsonrpc/params-optional", "serve", both(on("ping"), (r) => !r.body.includes("params"))],
    ["an unknown notification gets an error", "jsonrpc/no-stray-response", "silence", unknown],
    ["a token outlasts its request", "progress/known-token", "own-token", always],
    ["a request that overlaps gets no answer", "stdio/joined-messages", "answer", (r) => r.overlaps, SLOW],
    ["malformed input silences it", "jsonrpc/keeps-answering", "hear", (r) => r.malformed],
    ["an unknown method silences it", "jsonrpc/keeps-answering", "hear", (r) => unknown(r) && !r.notification],
    ["characters are decoded chunk by chunk", "stdio/split-message", "characters", always],
  ]),
  ...faultsOf("modern", "stdio", [
    ["version unchecked on prompts/get", "versioning/unknown-version", "version", on("prompts/get")],
    ["the version is not required", "meta/missing-field", "meta-version", always],
    ["a token of digits comes back as a number", "progress/known-token", "token", (r) => /^\d+$/.test(r.token) && typeof r.token === "string"],
    ["a cancellation silences it", "jsonrpc/keeps-answering", "hear", (r) => r.params?.requestId === "never-made"],
    ["a long line is dropped", "jsonrpc/any-spelling", "length", always],
  ]),
  ...faultsOf("legacy", "http", [
    ["Origin unchecked once a stream was opened", "http/foreign-origin", "origin", (r) => r.session?.streams > 0, MISSED],
    ["version header unchecked on logging/setLevel", "http/version-header-refused", "version", on("logging/setLevel")],
    ["an ended session still reads resources", "sessions/ended-gets-404", "ended", on("resources/read")],
    ["a made-up token will do on GET", "auth/every-request", "token-valid", verb("GET"), GUARDED],
    ["no token needed on notifications", "auth/every-request", "token-present", notification, GUARDED],
    ["a chunked body is refused on resources/read", "http/chunked-body", "accept", both(on("resources/read"), (r) => r.headers["transfer-encoding"])],
    ["a long tools/call gets a parse error", "jsonrpc/any-spelling", "parse", both(on("tools/call"), (r) => r.body.length > 65_536), MISSED],
    ["the token 0 comes back as a string", "progress/known-token", "token", (r) => r.token === 0],
  ]),
  ...faultsOf("modern", "http", [
    ["Mcp-Method not compared on subscriptions/listen", "headers/mismatch-refused", "mcp-method wrong", on("subscriptions/listen")],
    ["an unknown capability is refused on tools/call", "lifecycle/unknown-capability", "serve", both(on("tools/call"), (r) => r.body.includes("experimental"))],
    ["completion/complete answers with two lines of JSON", "jsonrpc/request-answered", "one-value", on("completion/complete")],
  ]),
  ...faultsOf("legacy", "stdio", [
    ["an error loses a large id", "jsonrpc/id-echoed", "id", both(failed, (r) => r.id > 2 ** 31), MISSED],
    ["initialize loses a string id", "jsonrpc/id-echoed", "id", both(on("initialize"), stringId), MISSED],
    ["an unknown resource silences it", "jsonrpc/keeps-answering", "hear", both(on("resources/read"), (r) => r.params.uri !== "note://one")],
  ]),
  ...faultsOf("modern", "stdio", [
    ["overlapping requests get the latest id", "stdio/joined-messages", "own-id", always, { ...SLOW, spreads: true }],
  ]),
];
