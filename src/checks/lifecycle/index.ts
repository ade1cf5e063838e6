import type { Area } from "../../engine/catalogue.ts";
import { lifecycleClauses } from "./clauses.ts";
import { handshake } from "./handshake.ts";
import { ping } from "./ping.ts";
import { serverWaits } from "./server-waits.ts";
import { pause, unknownCapability } from "./variations.ts";
import { inventedVersion, versionEchoed } from "./version-negotiation.ts";
import { watchOfferedVersion } from "./recorded.ts";

export const area: Area = {
  clauses: [lifecycleClauses],
  checks: [
    handshake,
    unknownCapability,
    pause,
    ping,
    { ...inventedVersion, watch: watchOfferedVersion },
    versionEchoed,
    serverWaits,
  ],
  faults: () => import("./faults.ts"),
  freedoms: () => import("./freedoms.ts"),
};
