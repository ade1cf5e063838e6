import type { Area } from "../../engine/catalogue.ts";
import { forBothSides } from "../../engine/rule.ts";
import { versioningClauses } from "./clauses.ts";
import { discover } from "./discover.ts";
import { extensionKeys } from "./extension-keys.ts";
import { namesVersions } from "./initialize-names-versions.ts";
import { unknownVersion } from "./unknown-version.ts";

export const area: Area = {
  clauses: [versioningClauses],
  checks: [discover, unknownVersion, namesVersions, ...forBothSides(extensionKeys)],
  faults: () => import("./faults.ts"),
  freedoms: () => import("./freedoms.ts"),
};
