import type { Demo, DemoOptions } from "../../api/demo.ts";

/** Starts the "orders" server on loopback. It is loaded only now, with all of its faults. */
export async function startDemo(options?: DemoOptions): Promise<Demo> {
  return (await import("../../api/demo.ts")).startDemo(options);
}
