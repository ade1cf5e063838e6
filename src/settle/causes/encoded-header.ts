import { paramDecoded } from "../../checks/headers/param-headers.ts";
import { nameDecoded } from "../../checks/headers/standard-headers.ts";
import { appliesTo } from "../../engine/check.ts";
import { ERROR, HEADER } from "../../spec/names.ts";
import { sameName, type Header } from "../../wire/headers.ts";
import { decodeValue } from "../../wire/mirrored.ts";
import { failsAlike, rulingFor, type KnownCause } from "./cause.ts";

const isEncoded = ([name, value]: Header) =>
  /^mcp-(name$|param-)/i.test(name) && (decodeValue(value) ?? value) !== value;

/** The server compares a mirrored header with the body before it has undone its Base64. */
export const encodedHeader: KnownCause = async (context) => {
  const { file, dispute, live, revision } = context;
  const { turn, symptom } = dispute;
  const [name] = turn.step.headers.find(isEncoded) ?? [];
  const mismatch =
    symptom.code === ERROR.headerMismatch ||
    (symptom.status === 400 && /mcp-(name|param)/i.test(turn.text));
  const clientErrs = file.breaches.some(
    (breach) =>
      breach.turn === turn && breach.result.party === "client" && breach.result.verdict === "fail",
  );
  if (!name || !mismatch || clientErrs || !appliesTo(nameDecoded, revision)) return undefined;
  const steps = await live?.recorded();
  const front = steps && (await live?.front.once(steps));
  if (front && !failsAlike(front, dispute)) return undefined;
  // A proxy that drops the header draws the same error, and the reduction finds that.
  if (steps && live?.direct && !failsAlike(await live.direct.once(steps), dispute))
    return undefined;
  return rulingFor(context, {
    check: sameName(name, HEADER.name) ? nameDecoded : paramDecoded,
    message: `The server does not decode the Base64 form of the ${name} header.`,
    proof: ["Once decoded, the header agrees with the body, so the client breaks no rule."],
    trial: front?.turns,
  });
};
