import { affinity } from "./affinity.ts";
import { answerForm } from "./answer-form.ts";
import { bodyLimit } from "./body-limit.ts";
import type { KnownCause } from "./cause.ts";
import { clientTimeout } from "./client-timeout.ts";
import { compression } from "./compression.ts";
import { buffering } from "./buffering.ts";
import { cors } from "./cors.ts";
import { deadEndpoint } from "./dead-endpoint.ts";
import { encodedHeader } from "./encoded-header.ts";
import { flawedAnswer } from "./flawed-answer.ts";
import { gatewayTimeout } from "./gateway-timeout.ts";
import { hostRefused } from "./host-refused.ts";
import { stoppedLogin } from "./login.ts";
import { lostTask } from "./lost-task.ts";
import { otherEra, otherRevision } from "./other-revision.ts";
import { clientOnOldTransport, serverOnOldTransport } from "./other-transport.ts";
import { redirect } from "./redirect.ts";
import { toolArguments } from "./tool-arguments.ts";
import { toolFault } from "./tool-fault.ts";
import { unansweredRequest } from "./unanswered-request.ts";
import { undeclaredTools } from "./undeclared-tools.ts";
import { unendedLine } from "./unended-line.ts";
import { unreadPages } from "./unread-pages.ts";
import { clientPath, noEndpoint, proxyPath } from "./wrong-path.ts";

/** The first that has its proof decides, so a cause stands before those that it can look like. */
export const CAUSES: KnownCause[] = [
  stoppedLogin,
  // The file proves this, and each replay for a later cause would wait out its whole deadline.
  unendedLine,
  // The request does not reach an MCP server that could take it.
  bodyLimit,
  hostRefused,
  redirect,
  clientPath,
  clientOnOldTransport,
  serverOnOldTransport,
  otherEra,
  proxyPath,
  noEndpoint,
  // The answer does not come, or not in time.
  unansweredRequest,
  compression,
  buffering,
  gatewayTimeout,
  clientTimeout,
  // The request is refused.
  affinity,
  lostTask,
  deadEndpoint,
  encodedHeader,
  toolArguments,
  toolFault,
  // The client stops at the answer.
  cors,
  flawedAnswer,
  otherRevision,
  undeclaredTools,
  unreadPages,
  answerForm,
];
