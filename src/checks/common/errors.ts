/** Error codes in a response. */
import type { AnsweredRequest } from "../../engine/obligation.ts";
import { ERROR } from "../../spec/names.ts";

export const codeOf = ({ reply }: AnsweredRequest) =>
  reply.response?.kind === "error" && reply.response.code;

/** The answer shows whether the server has the method. Any other error may be about the request. */
export const servedOrMissing = (asked: AnsweredRequest) =>
  asked.reply.response?.kind === "result" || codeOf(asked) === ERROR.methodNotFound;
