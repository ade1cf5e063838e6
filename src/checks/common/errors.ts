/** Error codes in a response. */
import type { Asked } from "../../engine/obligation.ts";

export const codeOf = ({ reply }: Asked) => reply.response?.kind === "error" && reply.response.code;
