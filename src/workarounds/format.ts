/** The workaround ledger's fields. One that is missing is for `workarounds check` to report. */
import { z } from "zod";
import { LEDGER_FORMAT } from "./document.ts";

const text = z.string({ error: "must be text" });

const scopeSchema = z.strictObject(
  { name: text.optional(), versions: text.optional() },
  { error: "must hold name and versions" },
);

export const ledgerEntrySchema = z
  .strictObject(
    {
      /** What the server's code calls it. */
      id: z.string({ error: "is missing" }),
      /** The peer at fault: one of the two. */
      client: scopeSchema.optional(),
      server: scopeSchema.optional(),
      /** The check that shows the fault. */
      check: text.optional(),
      clause: text.optional(),
      fault: text.optional(),
      /** The vendor's ticket, and the version in which the fix is expected. */
      ticket: text.optional(),
      fixedIn: text.optional(),
      owner: text.optional(),
      reviewBy: z.iso.date({ error: "must be a date, written as 2027-03-31" }).optional(),
      /** Why we do not work around it. Such an entry applies to nobody. */
      declined: text
        .refine((reason) => !/^(true|false|yes|no)$/i.test(reason), "must give the reason")
        .optional(),
      notes: text.optional(),
    },
    { error: "must be an entry, with an id and its other fields" },
  )
  .refine(({ client, server }) => !client || !server, "names both a client and a server");

export const ledgerSchema = z.strictObject(
  {
    format: z.literal([LEDGER_FORMAT, String(LEDGER_FORMAT)], {
      error: `must be ${LEDGER_FORMAT}, the only format that this version reads`,
    }),
    workarounds: z.array(ledgerEntrySchema, { error: "must be a list" }).default([]),
  },
  { error: "must hold format and workarounds" },
);

export type LedgerEntry = z.infer<typeof ledgerEntrySchema>;
