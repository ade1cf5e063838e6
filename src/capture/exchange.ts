/** One step of a session, verbatim: what evidence, repro scripts and fixtures are made of. */
import { z } from "zod";
import { endingSchema, headersSchema } from "./frames.ts";

const step = {
  /** Milliseconds since the run or the capture began. */
  at: z.number(),
  /** Its place among the MCP exchanges of its capture, from 1. The steps of a login have none. */
  number: z.number().optional(),
  /** A wait before this step that is part of the exchange. */
  pauseMs: z.number().optional(),
  /** How many characters of a long answer are left out. */
  omitted: z.number().optional(),
};

const httpExchangeSchema = z.object({
  ...step,
  transport: z.literal("http"),
  request: z.object({
    method: z.string(),
    url: z.string(),
    headers: headersSchema,
    body: z.string().optional(),
  }),
  response: z
    .object({ status: z.number(), headers: headersSchema, body: z.string().optional() })
    .optional(),
  /** The answer is a stream that stays open while later steps run. */
  keptOpen: z.boolean().optional(),
  /** Absent while the answer is still arriving. */
  ending: endingSchema.optional(),
});

const stdioExchangeSchema = z.object({
  ...step,
  transport: z.literal("stdio"),
  /** Each write to the server's standard input, newlines included. */
  writes: z.array(z.string()),
  /** The lines that the server wrote in answer, without their newlines. */
  lines: z.array(z.string()),
  /** The server's standard input was closed after it. */
  endsInput: z.boolean().optional(),
  /** How the process ended, if it did so during this step: "code 1", "SIGSEGV". */
  exit: z.string().optional(),
});

export const exchangeSchema = z.discriminatedUnion("transport", [
  httpExchangeSchema,
  stdioExchangeSchema,
]);

export type HttpExchange = z.infer<typeof httpExchangeSchema>;
export type StdioExchange = z.infer<typeof stdioExchangeSchema>;
export type Exchange = HttpExchange | StdioExchange;
