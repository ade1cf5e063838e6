import { z } from "zod";

const object = z.record(z.string(), z.unknown());
const list = z.array(object).optional();

/** What a server offers its users. A list is absent unless it was read to its end. */
export const offersSchema = z.object({
  /** The revisions in which it served a request. */
  revisions: z.array(z.string()),
  /** The revisions that it was seen not to speak. */
  refusedRevisions: z.array(z.string()),
  /** What it declared, by revision. */
  capabilities: z.record(z.string(), object),
  tools: list,
  prompts: list,
  resources: list,
  resourceTemplates: list,
});

export type Offers = z.infer<typeof offersSchema>;
