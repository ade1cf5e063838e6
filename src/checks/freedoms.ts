/** The demo's freedoms of every area. Importing this file is what loads them. */
import type { Freedom } from "../server/demo/switches.ts";
import { AREAS } from "./index.ts";

const files = await Promise.all(AREAS.flatMap((area) => area.freedoms?.() ?? []));

export const FREEDOMS: readonly Freedom[] = files.flatMap(({ freedoms }) => freedoms);
