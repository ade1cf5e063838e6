import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Transcript } from "../../src/capture/transcript.ts";
import { REVISIONS } from "../../src/spec/revisions.ts";
import { error, notification, request, result, Traffic } from "../support/traffic.js";

const messages = (traffic, from) =>
  traffic.events().filter((event) => event.type === "message" && (!from || event.from === from));
const answered = (traffic) => messages(traffic, "server").map(({ answers }) => answers?.method);

describe.each(["http", "stdio"])("over %s", (transport) => {
  it.each(REVISIONS)("dates and pairs every event of a %s session", (revision) => {
    const traffic = new Traffic();
    traffic[transport](revision).ask("tools/list", {}, { result: { tools: [{ name: "a" }] } });
    const events = traffic.events();
    expect(new Set(events.map((event) => event.revision))).toEqual(new Set([revision]));
    expect(new Set(events.map((event) => event.session)).size).toBe(1);
    expect(answered(traffic).at(-1)).toBe("tools/list");
    expect([...events[0].session.tools.keys()]).toEqual(["a"]);
    expect(events[0].session.server.info.name).toBe("test-server");
  });

  it("judges the server by the revision that was negotiated", () => {
    const traffic = new Traffic();
    const session = traffic[transport]("2025-06-18", { handshake: false });
    session.ask(
      "initialize",
      { protocolVersion: "2025-11-25" },
      { result: { protocolVersion: "2025-06-18" } },
    );
    const later = traffic.events().slice(2);
    expect(new Set(later.map((event) => event.revision))).toEqual(new Set(["2025-06-18"]));
  });

  it("judges nothing in a revision that we do not know", () => {
    const traffic = new Traffic();
    const session = traffic[transport]("2025-03-26", { handshake: false });
    session.ask(
      "initialize",
      { protocolVersion: "2025-11-25" },
      { result: { protocolVersion: "2031-01-01" } },
    );
    session.ask("ping");
    expect(messages(traffic).map((event) => event.revision)).toEqual([
      "2025-11-25",
      undefined,
      undefined,
      undefined,
    ]);
  });

  it("judges a legacy server's answer to a modern probe by its own revision", () => {
    const traffic = new Traffic();
    const probe = traffic[transport]("2026-07-28", { handshake: false });
    probe.ask("server/discover", {}, { error: { code: -32601, message: "No." } });
    const session = transport === "http" ? traffic.http("2025-06-18", { handshake: false }) : probe;
    Object.assign(session, { modern: false, revision: "2025-06-18" }).handshake();
    expect(messages(traffic, "client")[0].revision).toBe("2026-07-28");
    expect(messages(traffic, "server").map((event) => event.revision)).toEqual([
      "2025-06-18",
      "2025-06-18",
    ]);
    expect(messages(traffic).at(-1).session.opening).toHaveLength(2);
  });
});

describe("Streamable HTTP", () => {
  it("keeps interleaved sessions apart, and counts what is not MCP", () => {
    const traffic = new Traffic({ source: "har" });
    const [a, b] = [traffic.http("2025-06-18"), traffic.http("2025-11-25")];
    const page = { headers: { "Content-Type": "text/html" }, body: "<p>" };
    traffic.exchange({ method: "GET", url: "http://127.0.0.1/" }, page);
    traffic.exchange(
      { url: "http://127.0.0.1/rpc", body: request(1, "eth_call") },
      { body: result(1) },
    );
    traffic.exchange({ method: "GET", url: "http://127.0.0.1/news" }, { events: ["data: hi\n\n"] });
    traffic.exchange({ method: "OPTIONS" }, { status: 204 });
    a.ask("ping");
    b.ask("ping");
    const pings = messages(traffic).filter((event) => event.answers?.method === "ping");
    expect(pings.map((event) => event.revision)).toEqual(["2025-06-18", "2025-11-25"]);

    const transcript = new Transcript(traffic.header, () => {});
    traffic.frames.forEach((frame) => transcript.push(frame));
    expect(Object.fromEntries(transcript.others)).toEqual({
      HTML: 1,
      JSON: 1,
      "event stream": 1,
      "CORS preflight": 1,
    });
  });

  it("dates a capture that starts mid-session by its header, or else assumes", () => {
    const traffic = new Traffic({ source: "har" });
    traffic.http("2025-06-18", { handshake: false }).ask("tools/list");
    traffic.http("2025-03-26", { handshake: false }).ask("tools/list");
    const [dated, undated] = messages(traffic, "server");
    expect(dated).toMatchObject({ revision: "2025-06-18", session: { sawStart: false } });
    expect(dated.assumed).toBeUndefined();
    expect(undated.assumed).toBe(true);
  });

  it("marks sessions that no id tells apart", () => {
    const traffic = new Traffic();
    traffic.http("2025-11-25", { sessionId: null, client: { roots: {} } });
    traffic.http("2025-11-25", { sessionId: null }).ask("ping");
    const { session } = messages(traffic).at(-1);
    expect(session.ambiguous).toBe(true);
    expect(session.client.capabilities).toBeUndefined();
  });

  it("pairs a response despite a wrong id, and on a resumed stream", () => {
    const traffic = new Traffic();
    const session = traffic.http();
    session.post(request("7", "ping"), { body: result(7) });
    session.post(request(8, "tools/list"), { events: ["id: 1\ndata:\n\n"] });
    session.get({ events: [result(8)] }, { "Last-Event-ID": "1" });
    expect(answered(traffic)).toEqual(["initialize", "ping", "tools/list"]);
  });

  it("takes a missing or cut body as unknown", () => {
    const traffic = new Traffic({ source: "har" });
    const session = traffic.http();
    session.post(request(2, "ping"), { status: 200, how: "unknown" });
    session.post(request(3, "ping"), { body: '{"jsonrpc":', open: true });
    const ends = traffic.events().filter(({ type }) => type === "end");
    for (const end of ends.slice(-2))
      expect(end).toMatchObject({ received: undefined, unanswered: [] });
  });

  it("reads a stream the same wherever its bytes are split", () => {
    const bytes = Buffer.from(`data: ${JSON.stringify(result(2, { text: "żółw 🐢" }))}\r\n\r\n`);
    const property = fc.property(fc.nat(bytes.length), (cut) => {
      const traffic = new Traffic();
      traffic.http().post(request(2, "ping"), { events: [], open: true });
      const { channel } = traffic.frames.at(-1);
      for (const piece of [bytes.subarray(0, cut), bytes.subarray(cut)]) {
        traffic.frames.push({ at: 99, channel, kind: "data", base64: piece.toString("base64") });
      }
      expect(messages(traffic).at(-1).message.result.text).toBe("żółw 🐢");
      expect(traffic.events().at(-1).invalidUtf8).toBe(false);
    });
    fc.assert(property, { seed: 1, numRuns: 60 });
  });
});

describe("HTTP+SSE", () => {
  it("pairs answers on the stream with the POSTs that asked", () => {
    const traffic = new Traffic();
    traffic.sse().ask("tools/list");
    const last = messages(traffic).at(-1);
    expect(answered(traffic)).toEqual(["initialize", "tools/list"]);
    expect(last).toMatchObject({ revision: "2024-11-05", session: { transport: "sse" } });
    expect(last.session.opening.map(({ request }) => request.method)).toEqual([
      "GET",
      "POST",
      "POST",
    ]);
  });

  it("pairs them when a HAR file lists the whole stream first", () => {
    const traffic = new Traffic({ source: "har" });
    traffic.sse().ask("tools/list");
    traffic.frames.sort((a, b) => a.channel - b.channel);
    expect(answered(traffic)).toEqual(["initialize", "tools/list"]);
  });
});

describe("stdio", () => {
  it("puts a banner into the first step, under the revision that follows", () => {
    const traffic = new Traffic();
    const session = traffic.stdio("2026-07-28", { handshake: false });
    session.receive("Starting");
    session.handshake();
    const banner = traffic.events().find((event) => event.line?.kind === "log");
    expect(banner.revision).toBe("2026-07-28");
    expect(banner.exchange.writes).toHaveLength(1);
  });

  it("dates nothing from a program that never spoke", () => {
    const traffic = new Traffic();
    const session = traffic.stdio("2025-11-25", { handshake: false });
    session.receive("Usage: server <folder>");
    session.exit({ code: 2, eof: false });
    expect(traffic.events().map((event) => event.revision)).toEqual([undefined, undefined]);
  });

  it("pairs both directions out of order, and lists what the exit left unanswered", () => {
    const traffic = new Traffic();
    const session = traffic.stdio();
    for (const id of [5, 6, "6"]) session.send(request(id, `m${typeof id}${id}`));
    session.receive(request(5, "roots/list"));
    session.receive(error(6, -32601));
    session.send(result(5));
    session.receive(notification("notifications/message"));
    session.exit();
    const paired = messages(traffic).flatMap(({ answers }) => answers?.method ?? []);
    expect(paired).toEqual(["initialize", "mnumber6", "roots/list"]);
    expect(
      traffic
        .events()
        .at(-1)
        .unanswered.map(({ id }) => id),
    ).toEqual([5, "6"]);
  });
});

it("survives any frames being lost", () => {
  const traffic = new Traffic();
  for (const session of [
    traffic.http(),
    traffic.sse(),
    traffic.stdio(),
    traffic.http("2026-07-28"),
  ]) {
    session.ask("tools/list", {}, { result: { tools: [] } }, { before: [request(1, "ping")] });
  }
  const whole = messages(traffic).length;
  const property = fc.property(fc.subarray(traffic.frames), (frames) => {
    expect(messages(Object.assign(new Traffic(), { frames })).length).toBeLessThanOrEqual(whole);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
