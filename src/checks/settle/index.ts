import type { Area } from "../../engine/catalogue.ts";
import type { Check } from "../../engine/check.ts";
import { answerAccepted } from "./answer-accepted.ts";
import { conductChecks } from "./conduct.ts";
import { deploymentChecks } from "./deployment.ts";
import { loginRulings } from "./login.ts";
import { settleChecks } from "./rulings.ts";

export const area: Area = {
  checks: [settleChecks, deploymentChecks, conductChecks, loginRulings, { answerAccepted }].flatMap(
    (some) => Object.values<Check>(some),
  ),
};
