import type { HttpTarget } from "../client/target.ts";
import type { Report } from "../results/report.ts";
import type { LoginOptions } from "./options.ts";

/**
 * Logs in to a server, stores the login, and reports on each step. It rejects only for wrong usage:
 * a login that fails gives a report with a `problem`.
 */
export async function login(target: HttpTarget | string, options?: LoginOptions): Promise<Report> {
  return (await import("./login.ts")).login(target, options);
}
