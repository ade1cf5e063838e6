import type { Freedom } from "../switches.ts";
import { featuresFreedoms } from "./features.ts";

export const FREEDOMS: readonly Freedom[] = [...featuresFreedoms];
