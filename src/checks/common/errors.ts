/** Error codes in a response. */
import type { AnsweredRequest } from "../../engine/obligation.ts";

export const codeOf = ({ reply }: AnsweredRequest) =>
  reply.response?.kind === "error" && reply.response.code;
