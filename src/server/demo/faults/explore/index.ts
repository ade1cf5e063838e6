import { isChunked } from "../../../../wire/headers.ts";
import type { Fault } from "../../switches.ts";
import { emptyAnswer, intercept, messageIn } from "../../wrap.ts";

export const exploreFaults: Fault[] = [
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
