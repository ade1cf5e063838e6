import { describe, expect, it } from "vitest";
import { META } from "../../../src/spec/names.ts";
import { notification } from "../../support/traffic.js";
import { MODERN, found, tool, listing } from "../feature-cases.js";

describe("lists", () => {
  const page = (session, cursor, names, nextCursor) =>
    session.ask(
      "prompts/list",
      { cursor },
      { result: { prompts: names.map((name) => ({ name })), nextCursor } },
    );

  it("may keep one cursor, and may be asked for a page twice", () => {
    const walk = (session) => {
      page(session, undefined, ["a"], "scroll");
      page(session, "scroll", ["b"], "scroll");
      page(session, "scroll", ["c"]);
      page(session, "scroll", ["c"]);
    };
    expect(found(walk)).toEqual([]);
  });

  it("may announce a change before or after it shows", () => {
    const changed = notification("notifications/prompts/list_changed");
    const playing =
      (...steps) =>
      (session) =>
        steps.forEach((step) =>
          step === changed ? session.receive(step) : page(session, undefined, step),
        );
    expect(found(playing(["a"], changed, ["a"], ["b"]))).toEqual([]);
    expect(found(playing(["a"], ["b"], changed))).toEqual([]);
    expect(found(playing(["a"], ["b"]))).toEqual(["warn lists/change-announced"]);
  });
});

describe("a change in the modern era", () => {
  const _meta = { [META.subscriptionId]: 99 };
  const filter = { notifications: { toolsListChanged: true } };
  const listen = (session) => {
    session.send({ ...session.request("subscriptions/listen", filter), id: 99 });
    session.receive(notification("notifications/subscriptions/acknowledged", { _meta, ...filter }));
  };
  const tell = (session) =>
    session.receive(notification("notifications/tools/list_changed", { _meta }));
  const leave = (session) =>
    session.send(notification("notifications/cancelled", { requestId: 99 }));
  const [before, after] = [listing(), listing(tool())];
  const playing = (...steps) => found((session) => steps.forEach((step) => step(session)), MODERN);

  it("is owed only to a client that listens", () => {
    expect(playing(listen, before, after)).toEqual(["warn lists/change-announced"]);
    expect(playing(listen, before, tell, after)).toEqual([]);
    expect(playing(before, listen, after)).toEqual([]);
    expect(playing(listen, before, leave, after)).toEqual([]);
  });
});
