/** The demo's clean app: a board of the open orders. */
import { objectSchema } from "../../server/demo/orders/tools.ts";
import type { Module } from "../../server/demo/switches.ts";
import { onMethod } from "../../server/demo/wrap.ts";
import type { Call } from "../../server/kit/call.ts";
import { textResult, type Tool } from "../../server/kit/definition.ts";
import { arrayAt, at } from "../../wire/json.ts";
import { APP_TYPE, APPS, isAppOnly } from "./links.ts";

export const BOARD = { tool: "show_board", uri: "ui://orders/board" };

export const showsApps = ({ client }: Call) =>
  arrayAt(client.capabilities, "extensions", APPS, "mimeTypes").includes(APP_TYPE);

const tool = (name: string, description: string, visibility: string[]): Tool => ({
  listing: {
    name,
    description,
    inputSchema: objectSchema(),
    annotations: { readOnlyHint: true },
    _meta: { ui: { resourceUri: BOARD.uri, visibility } },
  },
  run: () => textResult("Two orders are open."),
});

export const apps: Module = {
  name: "apps",
  summary: "Offers an app, with one tool for the model and one for the app alone.",
  setup({ tools, resources }) {
    tools.unshift(tool(BOARD.tool, "Shows the open orders.", ["model", "app"]));
    tools.push(tool("refresh_board", "Reads the open orders again.", ["app"]));
    resources.push({
      listing: { uri: BOARD.uri, name: "board", mimeType: APP_TYPE },
      read: () => ({
        text: '<!DOCTYPE html><html lang="en"><title>Orders</title><h1>Open orders</h1></html>',
        _meta: {
          ui: {
            csp: {
              connectDomains: ["https://shop.invalid"],
              resourceDomains: ["https://*.shop.invalid"],
            },
            permissions: { clipboardWrite: {} },
            prefersBorder: true,
          },
        },
      }),
    });
  },
  ...onMethod("tools/list", async (call, proceed) => {
    const page = await proceed();
    if (showsApps(call) || at(page, "tools") === undefined) return page;
    return { ...page, tools: arrayAt(page, "tools").filter((listed) => !isAppOnly(listed)) };
  }),
};
