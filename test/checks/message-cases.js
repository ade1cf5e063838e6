import { request } from "../support/traffic.js";

export const ping = (id) => request(id, "ping");
export const said =
  (...script) =>
  (s) =>
    script.forEach(([who, message]) => (who === ">" ? s.send(message) : s.receive(message)));
export const answered = (answer, options) => (s) => s.ask("tools/list", {}, answer, options);
export const failing = (code, data) => ({ error: { code, message: "No.", data } });
