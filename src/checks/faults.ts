/** The demo's faults of every area. Importing this file is what loads them. */
import type { Fault } from "../server/demo/switches.ts";
import { AREAS } from "./index.ts";

const files = await Promise.all(AREAS.flatMap((area) => area.faults?.() ?? []));

export const FAULTS: readonly Fault[] = files.flatMap(({ faults }) => faults);
