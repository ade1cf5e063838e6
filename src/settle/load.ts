import type { Report } from "../results/report.ts";
import type { SettleOptions } from "./options.ts";

/** Rules on a recorded session that fails: whose fault is it? The rules load on first use. */
export async function settle(file: string, options?: SettleOptions): Promise<Report> {
  return (await import("./settle.ts")).settle(file, options);
}
