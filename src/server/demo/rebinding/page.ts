/** The page that plays the other site. It talks only to the origin that served it. */
import { HEADER, MEDIA, META } from "../../../spec/names.ts";
import { LATEST } from "../../../spec/revisions.ts";

const TOOL = "get_order";

/** A read-only call that needs no handshake. */
export const CALL = {
  method: "POST",
  headers: {
    "Content-Type": MEDIA.json,
    Accept: `${MEDIA.json}, ${MEDIA.sse}`,
    [HEADER.version]: LATEST.modern,
    [HEADER.method]: "tools/call",
    [HEADER.name]: TOOL,
  },
  body: JSON.stringify({
    jsonrpc: "2.0",
    id: 1,
    method: "tools/call",
    params: {
      name: TOOL,
      arguments: { order_id: "A-1001" },
      _meta: { [META.version]: LATEST.modern, [META.clientCapabilities]: {} },
    },
  }),
};

export const REPORT_PATH = "/what-the-page-read";

/** `next` is the page to go on to, if there is one. */
export function pageText(next: string | undefined): string {
  return `<!doctype html>
<meta charset="utf-8">
<title>Another site</title>
<p>This page calls a tool of the demo server on your machine. The terminal shows the result.</p>
<pre></pre>
<script type="module">
  const answer = await fetch("/mcp", ${JSON.stringify(CALL)});
  const text = await answer.text();
  document.querySelector("pre").textContent = answer.status + " " + text;
  await fetch(${JSON.stringify(REPORT_PATH)}, { method: "POST", body: text });
  ${next === undefined ? "" : `location.href = ${JSON.stringify(next)};`}
</script>
`;
}
