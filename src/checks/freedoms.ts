import type { Freedom } from "../server/demo/switches.ts";
import { conversationFreedoms } from "../server/demo/freedoms/conversation.ts";
import { authFreedoms } from "../server/demo/freedoms/auth.ts";
import { featuresFreedoms } from "../server/demo/freedoms/features.ts";
import { httpFreedoms } from "../server/demo/freedoms/http.ts";
import { jsonFreedoms } from "../server/demo/freedoms/json.ts";
import { offeringFreedoms } from "../server/demo/freedoms/offerings.ts";
import { sseFreedoms } from "../server/demo/freedoms/sse.ts";
import { transportFreedoms } from "../server/demo/freedoms/transport.ts";
import { tasksFreedoms } from "../server/demo/freedoms/tasks.ts";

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
