/** The message for the other vendor's ticket, and the page of clauses. Both are plain text. */
import type { Exchange } from "../../capture/exchange.ts";
import type { Report } from "../../results/report.ts";
import type { Result } from "../../results/result.ts";
import { blameText } from "../../report/outline.ts";
import { printable } from "../../printable.ts";

/** Indented text is code in Markdown, so nothing that a peer sent becomes markup when pasted. */
function block(text: string): string {
  return (printable(text).match(/\S.{0,74}(?=\s|$)|\S+/g) ?? [])
    .map((line) => `    ${line}`)
    .join("\n");
}

export function clauseText({ document, level, url, quote, summary }: Result["clause"]): string {
  return [
    `${document} (${level})`,
    url,
    "",
    quote ? "The sentence:" : "In summary, not in the document's words:",
    "",
    block(quote ?? summary),
  ].join("\n");
}

export function vendorMessage(report: Report, files: string[]): string {
  const { settlement, results, client, server, startedAt, tool } = report;
  if (!settlement) return "";
  const lead = results.find(({ party }) => party === settlement.party);
  const named = (role: string, peer: Report["client"]) =>
    peer?.name ? [`${role}: ${peer.name} ${peer.version ?? ""}`] : [];
  const peers = [...named("Client", client), ...named("Server", server)].map(block).join("\n");
  const stdio = report.target?.kind === "stdio" || lead?.evidence.trial?.[0]?.transport === "stdio";
  const run = `sh repro.sh ${stdio ? "COMMAND" : "URL"}`;
  return [
    `Subject: ${lead ? `MCP ${lead.revision}: ${lead.headline ?? lead.title}` : "An MCP session fails"}`,
    peers,
    `What we found on ${startedAt.slice(0, 10)}, with ${tool.name} ${tool.version}. ${blameText(settlement)}.`,
    block(settlement.ruling),
    lead && `The clause: ${clauseText(lead.clause)}`,
    lead?.fix && `A fix: ${lead.fix}`,
    files.includes("server.mjs") &&
      `server.mjs is a small server that gives this answer, and needs only Node. To try a client against it, run \`sh repro.sh 'CLIENT COMMAND ${stdio ? "{command}" : "{url}"}'\`. That exits 1 while the client fails.`,
    files.includes("repro.sh") &&
      !(files.includes("server.mjs") && settlement.party === "client") &&
      `To see it yourself, run \`${run}\`. It uses only ${stdio ? "the shell" : "curl"}, and exits 1 while the failure is there and 0 once it is gone.`,
    files.includes("exchanges.txt") && "The bytes are in exchanges.txt.",
  ]
    .filter(Boolean)
    .join("\n\n")
    .concat("\n");
}

/** Exchanges as they were on the wire: `>` for what was sent and `<` for what came back. */
export function exchangesText(title: string, exchanges: Exchange[]): string {
  const marked = (sign: string, lines: string[]) =>
    lines.map((line) => `${sign} ${printable(line)}`.trimEnd());
  const message = (start: string, headers: [string, string][], body = "") => [
    start,
    ...headers.map((line) => line.join(": ")),
    ...(body ? ["", ...body.replace(/\n+$/, "").split("\n")] : []),
  ];
  const steps = exchanges.map((exchange) => {
    const pause = exchange.pauseMs ? [`* A pause of ${exchange.pauseMs} ms`] : [];
    if (exchange.transport === "stdio") {
      const exit = exchange.exit ? [`* The process ended: ${exchange.exit}`] : [];
      return [...pause, ...marked(">", exchange.writes), ...marked("<", exchange.lines), ...exit];
    }
    const { request, response } = exchange;
    const answer = response
      ? marked("<", message(`HTTP ${response.status}`, response.headers, response.body))
      : ["* No answer"];
    return [
      ...pause,
      ...marked(">", message(`${request.method} ${request.url}`, request.headers, request.body)),
      ...answer,
    ];
  });
  return [`=== ${title}`, ...steps.map((lines) => lines.join("\n"))].join("\n\n");
}
