import { HEADER } from "../../../../spec/names.ts";
import { revisionsWith } from "../../../../spec/revisions.ts";
import { header } from "../../../../wire/headers.ts";
import type { Fault } from "../../switches.ts";
import { headerSpelt, setHeader } from "../../wrap.ts";

export const headerNameCase: Fault = {
  name: "http/header-name-case",
  summary: "Finds the session only when its header is spelt Mcp-Session-Id.",
  trips: ["http/header-name-case"],
  transports: ["http"],
  revisions: revisionsWith("sessions"),
  http(request, next) {
    const missed = header(request.headers, HEADER.session) !== headerSpelt(request, HEADER.session);
    return next(missed ? setHeader(request, HEADER.session, "unknown") : request);
  },
};
