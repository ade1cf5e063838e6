import type { Area } from "../../engine/catalogue.ts";
import { launchChecks } from "./as-its-host.ts";
import { launchClauses } from "./clauses.ts";

export const area: Area = { clauses: [launchClauses], checks: Object.values(launchChecks) };
