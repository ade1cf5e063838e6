/** The features of one body, event or line: its message, and how that message is framed. */
import type { Revision } from "../../spec/revisions.ts";
import { METHODS } from "../../spec/shapes/methods.ts";
import { all, anything, object, oneOf, string, type Shape } from "../../spec/shapes/shape.ts";
import { at, brief, type JsonPath } from "../../wire/json.ts";
import { idKey } from "../../wire/jsonrpc.ts";
import { isKept, type Feature, type Reducible, type FeatureAmounts } from "./feature.ts";
import { jsonFeatures } from "./json-features.ts";
import { resultShapes } from "./plain.ts";
import { BLANK } from "./playback.ts";
import type { AnswerPiece, RecordedAnswer } from "./recorded.ts";

export const framing = (phrase: string): Feature => ({
  phrase,
  kind: "framing",
  children: [],
  sameAs: phrase,
});

const flaw = (phrase: string): Feature => ({ ...framing(phrase), flawed: true });

const kept = (features: (Feature | undefined)[]) => features.filter((it) => it !== undefined);

function shapeOf({ message }: AnswerPiece, answer: RecordedAnswer, revision: Revision): Shape {
  const jsonrpc = oneOf("2.0");
  if (message?.kind === "result") {
    const result = all(...resultShapes(answer.method, revision, message.result));
    return object({ jsonrpc, id: anything, result });
  }
  if (!message || message.kind === "error") return object({ jsonrpc });
  const params = METHODS.server.get(message.method)?.params ?? object();
  const id = message.kind === "request" && { id: anything };
  return object({
    jsonrpc,
    method: string,
    ...id,
    [message.params ? "params" : "params?"]: params,
  });
}

/** The message alone. Text that is not one message has no features. */
export function messageFeatures(
  piece: AnswerPiece,
  answer: RecordedAnswer,
  revision: Revision,
  used: ReadonlySet<string>,
): Reducible<string> {
  if (!piece.message || !/^\s*\{/.test(piece.data))
    return { features: [], write: () => piece.data.replace(/\r?\n$/, "") };
  const asked = answer.request?.value;
  const token = at(asked, "params", "_meta", "progressToken");
  const responds = piece === answer.response;
  const mangled = responds && idKey(at(piece.message.value, "id")) !== idKey(asked?.id);
  const blankAt = (path: JsonPath, value: unknown) => {
    const place = path.join();
    if (place === "id" && responds) return value === undefined || !mangled ? BLANK.id : undefined;
    return place === "params,progressToken" && token !== undefined && value === token
      ? BLANK.token
      : undefined;
  };
  const shape = all(
    shapeOf(piece, answer, revision),
    object(mangled ? { id: oneOf(BLANK.id) } : {}),
  );
  const json = jsonFeatures(piece.data, [shape], { revision, blankAt, used });
  const spread = /\n/.test(piece.data.trim())
    ? framing("JSON that is spread over several lines")
    : undefined;
  return {
    features: kept([spread, ...json.features]),
    write: (selection) =>
      isKept(selection, spread) ? json.write(selection).replace("{", "{\n") : json.write(selection),
  };
}

/** How a piece is framed, as features of a function that frames any text in that way. */
export function frameFeatures(
  { text, data }: Pick<AnswerPiece, "text" | "data">,
  form: RecordedAnswer["form"],
): Reducible<(data: string) => string> {
  if (form === "body") return { features: [], write: () => (data) => data };
  const ending = /\r\n|\r/.exec(text)?.[0];
  const oddEnding = ending
    ? framing(`lines that end in ${ending === "\r" ? "CR" : "CRLF"}`)
    : undefined;
  const newline = (selection: FeatureAmounts) => (isKept(selection, oddEnding) && ending) || "\n";
  if (form === "lines") {
    const unended = text.endsWith("\n") ? undefined : flaw("a last line without a newline");
    return {
      features: kept([oddEnding, unended]),
      write: (selection) => (data) => data + (isKept(selection, unended) ? "" : newline(selection)),
    };
  }

  const lines = text.split(/\r\n|\r|\n/).filter((line) => line !== "");
  const others = lines
    .filter((line) => !/^(data(:|$)|event: ?message$)/.test(line))
    .map((line) => {
      const field = line.split(":")[0];
      const phrase = field
        ? `the SSE field ${brief(line, 60)}`
        : `the SSE comment ${brief(line, 60)}`;
      return {
        line,
        feature: { ...framing(phrase), sameAs: `SSE ${field}`, flawed: field === "event" },
      };
    });
  const named = lines.find((line) => /^event: ?message$/.test(line));
  const unnamed = named ? undefined : framing('an SSE event with no "event:" line');
  const tight = /^data:\S/m.test(text) && data ? framing('no space after "data:"') : undefined;
  const unended = /[\r\n]{2}$/.test(text.replaceAll("\r\n", "\n"))
    ? undefined
    : flaw("an SSE event that no blank line ends");
  const renamed = others
    .filter(({ line }) => line.startsWith("event:"))
    .map(({ feature }) => feature);
  return {
    features: kept([
      ...others.map(({ feature }) => feature),
      renamed[0] ? undefined : unnamed,
      tight,
      oddEnding,
      unended,
    ]),
    write: (selection) => (data) => {
      const hasOwnName = renamed[0] ? isKept(selection, renamed[0]) : isKept(selection, unnamed);
      const space = isKept(selection, tight) ? "" : " ";
      const written = [
        ...(hasOwnName ? [] : [isKept(selection, tight) && named ? named : "event: message"]),
        ...others.filter(({ feature }) => isKept(selection, feature)).map(({ line }) => line),
        ...data.split("\n").map((line) => `data:${space}${line}`),
        ...(isKept(selection, unended) ? [] : [""]),
      ];
      return written.map((line) => line + newline(selection)).join("");
    },
  };
}

/** Names a piece that is not the response. */
export function phraseFor(
  { message, text, data }: AnswerPiece,
  form: RecordedAnswer["form"],
): string {
  if (message && "method" in message) return `the ${message.kind} ${brief(message.method, 60)}`;
  if (form === "events" && data.trim() === "") {
    if (/^data/m.test(text)) return "an SSE event with empty data (a priming event)";
    return `the SSE ${text.startsWith(":") ? "comment" : "field"} ${brief(text.trim(), 60)}`;
  }
  const noun = { body: "body", events: "SSE event", lines: "line" }[form];
  return text.trim() ? `the ${noun} ${brief(text.trim(), 60)}` : `a blank ${noun}`;
}
