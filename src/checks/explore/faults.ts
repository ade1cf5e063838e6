import type { Fault } from "../../server/demo/switches.ts";
import { emptyAnswer, intercept, messageIn } from "../../server/demo/wrap.ts";
import { isChunked } from "../../wire/headers.ts";

export const faults: Fault[] = [
  {
    name: "explore/combinations",
    summary: "Refuses a string id inside a chunked body, and takes either by itself.",
    trips: ["explore/combinations"],
    transports: ["http"],
    needs: { explore: 20, seed: 1 },
    ...intercept(
      (request) =>
        isChunked(request.headers) &&
        typeof messageIn(request)?.value.id === "string" &&
        emptyAnswer(400),
    ),
  },
];
