/** What stands for a secret in all that we write. Within one file, equal secrets get equal ones. */

/** A secret that is a number stays a number, so that JSON keeps its types. */
const NUMERIC_PREFIX = "999000999";

export const PLACEHOLDER = new RegExp(`REDACTED-\\d+|${NUMERIC_PREFIX}\\d{6}`);

export function placeholder(serial: number, numeric: boolean): string {
  return numeric ? NUMERIC_PREFIX + String(serial).padStart(6, "0") : `REDACTED-${serial}`;
}

/** Whether a secret was taken out of this value. If so, its length, syntax and hash are unknown. */
export function holdsPlaceholder(value: unknown): boolean {
  return PLACEHOLDER.test(typeof value === "string" ? value : (JSON.stringify(value) ?? ""));
}

/** Whether this value, or a part of it, has plainly been replaced, by us or by another program. */
export const isRedacted = (value: unknown): boolean =>
  holdsPlaceholder(value) || (typeof value === "string" && /redacted/i.test(value));

/** Whether another program has blanked this secret out. Unlike ours, such values all look alike. */
export function isBlankedOut(secret: string): boolean {
  return !PLACEHOLDER.test(secret) && /redacted|^\W*(hidden|removed|x*)\W*$/i.test(secret);
}
