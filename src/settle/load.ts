import { WitnessError } from "../errors.ts";
import type { Report } from "../results/report.ts";
import type { SettleOptions } from "./options.ts";

/**
 * Rules on a session that fails: whose fault is it? With `client` and `against`, the file can be
 * left out, and the session is recorded. The rules load on first use.
 */
export async function settle(
  file: string | undefined,
  options: SettleOptions = {},
): Promise<Report> {
  if (options.client !== undefined)
    return (await import("./client/settle-client.ts")).settleClient(file, options.client, options);
  if (file === undefined) {
    throw new WitnessError(
      "There is no session to settle.",
      "Give a capture or a HAR file, or record one now with --client 'COMMAND {url}' --against URL.",
    );
  }
  return (await import("./settle.ts")).settle(file, options);
}
