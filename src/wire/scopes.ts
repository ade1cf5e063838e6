/** OAuth scopes, which travel as one string with spaces between them. */

export function scopesIn(text: unknown): string[] {
  return typeof text === "string" ? text.split(" ").filter((scope) => scope !== "") : [];
}
