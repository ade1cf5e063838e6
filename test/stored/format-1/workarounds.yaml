# Concessions to faulty peers. Check them with: mcp-witness workarounds check CAPTURE...
# MCP 2026-07-28 says that behaviour SHOULD NOT depend on clientInfo or serverInfo.
# Each entry here does so knowingly, which is why it has an owner and a date.
format: 1
workarounds:
  - id: "orders-header-name-case"
    server:
      name: "orders"
      versions: "0.1.0"
    check: "http/header-name-case"
    clause: "https://www.rfc-editor.org/rfc/rfc9110#section-5.1"
    fault: "notifications/initialized gets HTTP 404 and error -32600 (\"No such session. Send initialize to start another.\") when the Mcp-Session-Id header is spelled mcp-session-id, in lower case."
    ticket: "https://example.com/issues/12"
    fixedIn: ""
    owner: "platform"
    reviewBy: "2027-03-25"
