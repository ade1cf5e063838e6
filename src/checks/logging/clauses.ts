/** Log messages. */
import { defineClauses } from "../../spec/define.ts";

export const loggingClauses = defineClauses("logging", {
  declared: {
    binds: "server",
    at: "ypsjc9",
    summary: "A server that sends log messages says so in its capabilities.",
  },
  levelSettable: {
    binds: "server",
    at: "ualuy1",
    level: "SHOULD",
    summary: "A client can set the level of a server that declares logging.",
  },
  setLevel: {
    binds: "client",
    at: "ualuy1",
    summary: "A client can choose the least level that it wants.",
  },
  levelRespected: {
    binds: "server",
    at: "9p8rzm 4mcxfx",
    level: "SHOULD",
    summary: "Log messages are at the level that the client chose, or above.",
  },
  sent: {
    binds: "server",
    at: "4mcxfx c8l8cd",
    summary:
      "A server can log on a request that sets a level; before 2026-07-28, also when none was set.",
  },
  requestScoped: {
    binds: "server",
    at: "xd87fx ujue6h",
    places: ["tools/call", "after an earlier request"],
    summary: "A log message goes only with the answer to a request that set a level.",
  },
  invalidLevelRefused: {
    binds: "server",
    at: "hl23k8 ysi85x",
    summary: "A level that does not exist gets error -32602.",
  },
  noCredentials: {
    binds: "server",
    at: "4u76fy f5rchk",
    summary: "A log message holds no credential.",
  },
  nothingSensitive: {
    binds: "server",
    at: "9jj9d6 yaiubw",
    summary: "A log message holds no personal data, and no internals that would help an attacker.",
    unseen: "Text does not show whether it is personal or of use to an attacker.",
  },
  wellKept: {
    binds: "server",
    at: "i6lqdf ghueoa lv5lgs dark3i o8x77w drz5yz 4irznm",
    summary: "Logs are limited in rate, informative, consistently named, checked and guarded.",
    unseen: "None of these has a measure.",
  },
  shown: {
    binds: "client",
    at: "sd537i 75xnbn xr2crf rpxmwj",
    summary: "A client can show, filter and store log messages.",
  },
  deprecated: {
    binds: "both",
    at: "8ht3ga jy607h 76z5yb",
    summary: "New programs do without logging, roots and sampling, and old ones move off them.",
    unseen: "The wire does not show a program's age or plans.",
  },
});
