import type { Freedom } from "../switches.ts";
import { conversationFreedoms } from "./conversation.ts";
import { authFreedoms } from "./auth.ts";
import { featuresFreedoms } from "./features.ts";
import { httpFreedoms } from "./http.ts";
import { jsonFreedoms } from "./json.ts";
import { offeringFreedoms } from "./offerings.ts";
import { sseFreedoms } from "./sse.ts";
import { transportFreedoms } from "./transport.ts";
import { tasksFreedoms } from "./tasks.ts";

export const FREEDOMS: readonly Freedom[] = [
  ...httpFreedoms,
  ...sseFreedoms,
  ...jsonFreedoms,
  ...transportFreedoms,
  ...conversationFreedoms,
  ...offeringFreedoms,
  ...featuresFreedoms,
  ...tasksFreedoms,
  ...authFreedoms,
];
