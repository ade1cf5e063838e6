/**
 * DNS rebinding, staged on loopback. In the real thing a site serves a page and then points its
 * own name at 127.0.0.1. Here the browser is told that the name is there from the start, and each
 * demo server hands out the page in the site's place.
 */
import { header } from "../wire/headers.ts";
import { stringAt } from "../wire/json.ts";
import { messagesIn } from "../wire/jsonrpc.ts";
import { readSse } from "../wire/sse.ts";
import type { IncomingRequest } from "../server/kit/layer.ts";
import { startDemo } from "./demo.ts";
import { emptyAnswer, setHeader } from "../server/demo/wrap.ts";
import { CALL, pageText, REPORT_PATH } from "../server/demo/rebinding/page.ts";
import type { RebindingStage, Visit } from "../server/demo/rebinding/types.ts";

/** Reserved by RFC 2606, so it is nobody's. */
const FOREIGN_NAME = "other-site.example";

export type { RebindingStage, Visit };

export async function stageRebinding(): Promise<RebindingStage> {
  const guarded = await site(true, undefined);
  const open = await site(false, guarded.page);
  return {
    url: open.page,
    resolverRules: `MAP ${FOREIGN_NAME} 127.0.0.1, MAP * ~NOTFOUND`,
    visits: async () => [await open.byPage, await guarded.byPage, await guarded.byScript()],
    close: async () => void (await Promise.all([open.close(), guarded.close()])),
  };
}

async function site(checked: boolean, nextPage: string | undefined) {
  let seen: Pick<Visit, "origin" | "host" | "status"> = { origin: null, host: null, status: 0 };
  const visit = (caller: Visit["caller"], body: string): Visit => ({
    caller,
    checked,
    ...seen,
    read: resultIn(body),
  });
  let report: (body: string) => void = () => {};
  const byPage = new Promise<Visit>((resolve) => (report = (body) => resolve(visit("page", body))));

  const demo = await startDemo({
    modules: [
      {
        name: "rebinding",
        summary: "Serves the other site's page, and notes who calls.",
        async http(request, next) {
          const { pathname, port } = request.url;
          const [origin = null, host = null] = ["origin", "host"].map((name) =>
            header(request.headers, name),
          );
          // Even the server with no check lets in no site but the staged one.
          const staged =
            host === `${FOREIGN_NAME}:${port}` && (origin === null || origin === `http://${host}`);
          if (staged && pathname === "/") {
            return {
              status: 200,
              headers: [["Content-Type", "text/html"]],
              body: pageText(nextPage),
            };
          }
          if (staged && pathname === REPORT_PATH) {
            report(request.body);
            return emptyAnswer(204);
          }
          const answer = await next(staged && !checked ? asIfLocal(request) : request);
          if (pathname === "/mcp") seen = { origin, host, status: answer.status };
          return answer;
        },
      },
    ],
  });
  return {
    page: `http://${FOREIGN_NAME}:${new URL(demo.url).port}/`,
    byPage,
    byScript: async () => visit("script", await (await fetch(demo.url, CALL)).text()),
    close: () => demo.close(),
  };
}

function asIfLocal(request: IncomingRequest): IncomingRequest {
  return setHeader(setHeader(request, "Origin", undefined), "Host", request.url.host);
}

function resultIn(body: string): string | null {
  const texts = [
    body,
    ...readSse(body).flatMap((item) => (item.kind === "event" ? item.data : [])),
  ];
  const results = texts
    .flatMap(messagesIn)
    .map(({ value }) => stringAt(value, "result", "content", 0, "text"));
  return results.find(Boolean) ?? null;
}
