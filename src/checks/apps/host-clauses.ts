/** What MCP Apps asks of a host and of an app's page. None of it passes between client and server. */
import { defineClauses } from "../../spec/define.ts";

const IN_THE_BROWSER = "It happens in the host's browser, and we never run an app.";
const BETWEEN_FRAMES = "These messages pass between the host and the app's frame, not to a server.";

export const appHostClauses = defineClauses("apps", {
  policyEnforced: {
    binds: "client",
    at: "ebhguw 5idsh8 lxzjz8 wel6oq g8px9q jlmjza f7voti u3f1dp tnsizd xuhyw7",
    summary: "A host lets an app reach the origins that it declares, and no others.",
    unseen: IN_THE_BROWSER,
  },
  policyReviewed: {
    binds: "client",
    at: "nwi0q1 9gdk21",
    summary: "A host logs an app's policy, and tells the user of the outside origins in it.",
    unseen: "Logs and warnings stay inside the host.",
  },
  sandboxed: {
    binds: "client",
    at: "n8tqg3 ulwstn myexv3 vfq7pd",
    summary: "A host shows an app in a sandboxed frame. A web host puts a second origin between.",
    unseen: IN_THE_BROWSER,
  },
  readFromServer: {
    binds: "client",
    at: "k4x2zk",
    summary: "A host gets an app with `resources/read`.",
    unseen: "A host that reads nothing may have the app cached, or may not be showing it.",
  },
  visibilityEnforced: {
    binds: "client",
    at: "rk4iys gtkbp2",
    summary: "A host keeps an app's own tools from the model, and the model's own from the app.",
    unseen: "A call does not say whether the model or the app made it.",
  },
  sandboxRelays: {
    binds: "client",
    at: "j3osj8 gh4gue cf4xcw d198m4",
    summary: "The sandbox says when it is ready, gets the page, and then passes messages on.",
    unseen: BETWEEN_FRAMES,
  },
  sandboxQuiet: {
    binds: "client",
    at: "hydoay 38s83q",
    summary:
      "The sandbox makes no requests of its own, and the host keeps the app to the protocol.",
    unseen: BETWEEN_FRAMES,
  },
  appInformed: {
    binds: "client",
    at: "0lf8x1 v9pv7a znitjq dv0os6 ul4be4",
    summary:
      "A host tells an app of its tool's input, result and cancellation, and of its own end.",
    unseen: BETWEEN_FRAMES,
  },
  displayManaged: {
    binds: "client",
    at: "yc1zuz 39py8p uaauq5",
    summary: "A host follows an app's size, and uses only the display modes that the app has.",
    unseen: BETWEEN_FRAMES,
  },
  appServed: {
    binds: "client",
    at: "4u75ro bmgjfs opwi7g ylukbb g774an x67n3u o260yr",
    summary: "A host gives an app its context, acts on its requests, and lets it finish.",
    unseen: BETWEEN_FRAMES,
  },
  pageDeclares: {
    binds: "server",
    at: "hq7qgn iid57v dkyu5u sba98v 5pvp33",
    summary:
      "An app's code declares what it can do, keeps to the host's display modes, and does not act on partial input.",
    unseen: BETWEEN_FRAMES,
  },
  pageAdapts: {
    binds: "server",
    at: "v6850e r6paek udaqml",
    summary: "An app's code copes with partial updates, and reports its size.",
    unseen: BETWEEN_FRAMES,
  },
});
