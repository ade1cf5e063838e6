/** The browser as a user at a terminal has it: the address is printed, and the answer can be pasted. */
import { createInterface } from "node:readline";
import { browserCommand, systemBrowser, type Browser } from "../client/oauth/browser.ts";
import { webUrl } from "../wire/well-known.ts";

const say = (text: string) => process.stderr.write(`${text}\n`);

/** `flag` is the value of `--browser`, and false for `--no-browser`. */
export function browserOf(flag: string | false | undefined): Browser {
  if (typeof flag === "string") return browserCommand(flag);
  return (url, signal) => {
    say(`Open this address in a browser, and log in:\n\n  ${url}\n`);
    say("If the browser is on another machine, it ends at a page that does not load.");
    say("Paste that page's address here:");
    const state = new URL(url).searchParams.get("state");
    const opened = flag === false ? [] : [systemBrowser(url, signal)];
    return Promise.race([pasted(state, signal), ...opened]);
  };
}

/** It never resolves if the input ends, since the browser may still come to our listener. */
function pasted(state: string | null, signal: AbortSignal): Promise<URL> {
  return new Promise((resolve) => {
    const lines = createInterface({ input: process.stdin, terminal: false });
    signal.addEventListener("abort", () => lines.close());
    lines.on("line", (line) => {
      const url = webUrl(line.trim().replace(/^(["'])(.*)\1$/, "$2"));
      const params = url?.searchParams;
      const answers = params?.has("code") || params?.has("error");
      if (url && answers && params?.get("state") === state) resolve(url);
      else if (line.trim()) say("That is not the answer to this login. Paste the whole address:");
    });
  });
}
