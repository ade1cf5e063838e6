import type { Area } from "../../engine/catalogue.ts";
import { base64Content, mediaTypes, timestamps } from "./formats.ts";

export const area: Area = {
  checks: [base64Content, mediaTypes, timestamps],
  faults: () => import("./faults.ts"),
};
