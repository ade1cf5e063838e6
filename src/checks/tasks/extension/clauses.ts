/** The tasks extension, in which only a server runs tasks, and decides by itself when to. */
import { defineClauses } from "../../../spec/define.ts";

/**
 * A modern client need not ask a server what it declares, so a capture may not show that. A task or
 * a request about one is proof enough that the extension is in use.
 */
const WHEREVER_USED = { declaredBy: [] } as const;

export const taskExtensionClauses = defineClauses("tasks-extension", {
  onlyIfDeclared: {
    ...WHEREVER_USED,
    binds: "server",
    at: "20gs2g",
    summary: "Only a request that itself declares the extension is answered with a task.",
  },
  requiredError: {
    binds: "server",
    at: "8iu797",
    summary:
      "A call that only works as a task gets error -32021, which names the extension, unless it declares that.",
  },
  typeOfTask: {
    ...WHEREVER_USED,
    binds: "server",
    at: "e8u31k xxgkjf",
    summary: "A new task has the `resultType` `task`, and no other result does.",
  },
  typeOfAnswers: {
    ...WHEREVER_USED,
    binds: "server",
    at: "5pwhcy otphwm k4efua",
    summary: "The answer to a request about a task has the `resultType` `complete`.",
  },
  durable: {
    ...WHEREVER_USED,
    binds: "server",
    at: "m8l8sd uu7s8u",
    summary: "By the time that a client learns of a task, `tasks/get` finds it.",
  },
  kept: {
    ...WHEREVER_USED,
    binds: "server",
    at: "ugn9zx o1aaxh",
    level: "SHOULD",
    summary: "A task can be dropped once its `ttlMs` is up, which implies that it lasts so long.",
  },
  described: {
    ...WHEREVER_USED,
    binds: "server",
    at: "ysv5j7 j35lat 78u2e9",
    summary: "`tasks/get` gives the whole task, with the status that it has.",
  },
  inputShown: {
    ...WHEREVER_USED,
    binds: "server",
    at: "4leij0 sdkryy",
    summary: "A task that waits for input lists what it waits for in `inputRequests`.",
  },
  resultShown: {
    ...WHEREVER_USED,
    binds: "server",
    at: "ybt1wg x93ct7",
    summary: "A completed task holds the result of its request.",
  },
  errorShown: {
    ...WHEREVER_USED,
    binds: "server",
    at: "gbqlat olef25 r25j8o",
    summary: "A failed task holds the JSON-RPC error of its request.",
  },
  toolErrorCompletes: {
    ...WHEREVER_USED,
    binds: "server",
    at: "vbly01 frg4o9 zi5n8z",
    summary: "A tool's own error ends a task as `completed`. Only a JSON-RPC error fails it.",
  },
  endIsFinal: {
    ...WHEREVER_USED,
    binds: "server",
    at: "i904et",
    level: "SHOULD",
    summary: "No status follows `completed`, `failed` or `cancelled`. Only a diagram says so.",
  },
  timestamps: {
    ...WHEREVER_USED,
    binds: "server",
    at: "8lye8g",
    level: "SHOULD",
    summary: "A task's times are in ISO 8601. Only a comment in its type says so.",
  },
  keysUnique: {
    ...WHEREVER_USED,
    binds: "server",
    at: "819x0k fvolu8",
    summary: "Within a task, a key of `inputRequests` stands for one request, and is used once.",
  },
  acknowledged: {
    ...WHEREVER_USED,
    binds: "server",
    at: "p5xwy6",
    summary: "`tasks/update` and `tasks/cancel` get an empty result.",
  },
  strayResponseIgnored: {
    binds: "server",
    at: "2cg7vd",
    summary: "A response to something that the task is not waiting for is ignored.",
  },
  unknownIdRefused: {
    binds: "server",
    at: "ocadqd pgufa1",
    summary: "`tasks/get` with an id that names no task gets error -32602.",
  },
  unknownIdRefusedElsewhere: {
    binds: "server",
    at: "euxkcn ah01wx",
    summary: "`tasks/update` and `tasks/cancel` with an id that names no task get error -32602.",
  },
  declarationRequired: {
    binds: "server",
    at: "rs1rma ev7c2e",
    declaredBy: ["server"],
    summary: "A request about a task gets error -32021 unless it declares the extension.",
  },
  declarationRequiredToListen: {
    binds: "server",
    at: "ek5ord wr4vqo",
    declaredBy: ["server"],
    summary: "A subscription to tasks gets error -32021 unless it declares the extension.",
  },
  noProgress: {
    binds: "server",
    at: "k5gzf7",
    summary: "A subscription to a task carries no progress and no log messages.",
  },
  idUnguessable: {
    ...WHEREVER_USED,
    binds: "server",
    at: "km8vcc",
    summary: "Nobody else can guess a task's id, or count their way to it.",
  },
  boundToLogin: {
    binds: "server",
    at: "h69lss",
    summary: "Each request about a task is checked for whether its sender may reach that task.",
  },

  eitherResult: {
    binds: "client",
    at: "k69aip",
    summary: "A client that declares the extension copes with a task as the answer to any call.",
  },
  followed: {
    binds: "client",
    at: "6gbkag vuyais",
    summary: "A client follows a task until it ends, or else cancels it.",
  },
  inputGiven: {
    binds: "client",
    at: "tfejwg",
    summary: "A client answers what a task asks for, with `tasks/update`.",
  },
  answeredOnce: {
    ...WHEREVER_USED,
    binds: "client",
    at: "44yy23 b3qpx0",
    summary: "A client answers each key of `inputRequests` once, however often a poll shows it.",
  },
  pollInterval: {
    ...WHEREVER_USED,
    binds: "client",
    at: "irt72y",
    summary: "A client polls no faster than `pollIntervalMs` says.",
  },
  cancelledByRequest: {
    ...WHEREVER_USED,
    binds: "client",
    at: "ieomnl",
    summary: "A task is cancelled with `tasks/cancel`, never with the notification.",
  },
  routingHeader: {
    ...WHEREVER_USED,
    binds: "client",
    at: "12qhag",
    summary: "Over HTTP, a request about a task repeats the task's id in `Mcp-Name`.",
  },
  declaredEachTime: {
    ...WHEREVER_USED,
    binds: "client",
    at: "rs1rma",
    level: "SHOULD",
    summary:
      "Each request about a task declares the extension, since a server has to refuse any other.",
  },

  coreTypes: {
    binds: "both",
    at: "7ql96o aeias0 lv4mmz ew4zko bxm4u1 y8l5dq u7qvad wcyeu2 ao1pej fnq0wu pw91p0 bwczss db2f76 kvx52f",
    summary: "Results, `_meta`, icons and sampling are within a task as they are elsewhere.",
    unseen:
      "The schema of the extension copies these types from the core, whose own clauses apply to task traffic too.",
  },
  internalErrors: {
    binds: "server",
    at: "fvv4ep",
    summary: "A failure of the task machinery itself is error -32603.",
    unseen: "The wire does not show what caused an error.",
  },
  strayTaskRejected: {
    binds: "client",
    at: "ltsjwi",
    summary: "A task in answer to anything but a tool call counts as an invalid response.",
    unseen: "A client sends nothing to say that it found a response invalid.",
  },
  sameTrust: {
    binds: "client",
    at: "rsragi t8zu2u",
    summary: "What a task asks of the user or the model gets no more trust than any such request.",
    unseen: "The wire does not show what a host asked its user.",
  },

  serverDecides: {
    binds: "server",
    at: "zd65pe",
    summary: "A server chooses, call by call, whether to answer with a task.",
  },
  cancellationOptional: {
    binds: "server",
    at: "ywxjul",
    summary: "A task can run on to its end after it has been cancelled.",
  },
  updateDelayed: {
    binds: "server",
    at: "n1jdrj",
    summary: "A task can still show a request for a while after the client has answered it.",
  },
  timesChange: {
    binds: "server",
    at: "ct0sha 82scdg",
    summary: "`ttlMs` and `pollIntervalMs` can change while a task runs.",
  },
  statusNotified: {
    binds: "server",
    at: "7pnu74",
    summary: "A change of a task can be announced to a client that has subscribed to it.",
  },
});
