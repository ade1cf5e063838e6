import type { Clause } from "../../clause.ts";
import { discoveryClauses } from "./discovery.ts";
import { loginClauses } from "./login.ts";
import { tokenClauses } from "./tokens.ts";

export const authAreas: readonly Record<string, Clause>[] = [
  discoveryClauses,
  tokenClauses,
  loginClauses,
];
