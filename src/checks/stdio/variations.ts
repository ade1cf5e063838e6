import { edits, type Edit } from "../../client/draft.ts";
import { variation } from "../../engine/try-variation.ts";
import { idNotAscii, insideCharacter, onLater } from "../common/forms.ts";
import { stdioClauses } from "./clauses.ts";

/** Puts a twin of the request, with another id, into the same write. */
const joined = (join: (line: string, twin: string) => string): Edit =>
  onLater((message, draft) => {
    const usual = Number(message.id);
    const id = Math.abs(usual) < 1e6 ? usual + 1e6 : `twin:${JSON.stringify(message.id)}`;
    const split = draft.writes ?? ((line) => [line]);
    draft.writes = (line) => split(join(line, `${JSON.stringify({ ...message, id })}\n`));
  });

function cutInsideCharacter(line: string): Buffer[] {
  const bytes = Buffer.from(line);
  const cut = insideCharacter(bytes);
  return [bytes.subarray(0, cut), bytes.subarray(cut)];
}

export const splitMessage = variation({
  id: "stdio/split-message",
  places: ["a split character"],
  title: "A message may arrive in several writes",
  headline: "A message that arrives in several writes is not read",
  clause: stdioClauses.newlineFraming,
  transports: ["stdio"],
  fix: "Keep what you read until a newline arrives, and parse only then.",
  order: 17,
  forms: [
    {
      name: "a message split over two writes",
      edit: onLater((_, draft) => (draft.writes = (line) => [line.slice(0, 20), line.slice(20)])),
    },
  ],
  edgeForms: [
    {
      name: "two writes that meet inside a character of the id",
      base: idNotAscii,
      edit: edits(idNotAscii, (draft) => (draft.writes = cutInsideCharacter)),
    },
  ],
});

export const joinedMessages = variation({
  id: "stdio/joined-messages",
  places: ["overlapping requests"],
  title: "One write may hold two messages",
  headline: "Two messages in one write are not both read",
  clause: stdioClauses.newlineFraming,
  transports: ["stdio"],
  explainedBy: ["stdio/split-message"],
  fix: "Split what you read at each newline, and handle every line.",
  order: 18,
  forms: [
    { name: "two messages in one write", edit: joined((line, twin) => twin + line) },
    { name: "another message after it in its write", edit: joined((line, twin) => line + twin) },
  ],
});
