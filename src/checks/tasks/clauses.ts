/** Tasks, which only 2025-11-25 has in its core. Either side can ask for one, or run one. */
import { defineClauses } from "../../spec/define.ts";

export const taskClauses = defineClauses("tasks", {
  declared: {
    binds: "both",
    at: "x9ooyk pjaa6l",
    summary: "A side that runs a kind of request as a task declares that in its capabilities.",
  },
  askedOnlyIfDeclared: {
    binds: "both",
    at: "vf8phw uzpgft",
    summary: "One asks for a task only of a side that has declared it for that request.",
  },
  toolTasksDeclared: {
    binds: "client",
    at: "hfr36y",
    summary: "No tool is called as a task unless the server declares `tasks.requests.tools.call`.",
  },
  forbiddenNotAsked: {
    binds: "client",
    at: "ihfqmx",
    summary: "A tool is called as a task only if its `taskSupport` allows that.",
  },
  requiredAsked: {
    binds: "client",
    at: "ezoahr",
    summary: "A tool that requires a task is called as one.",
  },
  forbiddenRefused: {
    binds: "server",
    at: "cmuwzk",
    summary: "A task for a tool that allows none gets error -32601.",
  },
  requiredRefused: {
    binds: "server",
    at: "691et8",
    summary: "A plain call of a tool that requires a task gets error -32601.",
  },
  undeclaredIgnored: {
    binds: "both",
    at: "5ceysu",
    summary:
      "A side that declares no tasks for a request overlooks its `task` member, and answers as usual.",
  },
  created: {
    binds: "both",
    at: "54qq2x evsytu",
    summary: "A request that is accepted as a task is answered with the new task.",
  },
  idIsString: { binds: "both", at: "20mc9p", summary: "A task's id is a string." },
  idUnique: { binds: "both", at: "wdiic8", summary: "No two tasks of one side share an id." },
  idUnguessable: {
    binds: "both",
    at: "u9xfob",
    summary: "Where tasks are tied to no login, their ids cannot be guessed.",
  },
  startsWorking: { binds: "both", at: "xpiah3", summary: "A new task has the status `working`." },
  endIsFinal: {
    binds: "both",
    at: "phqury skssbj qu7uqt dtv8et",
    summary: "A task that is completed, failed or cancelled stays so.",
  },
  timestamps: {
    binds: "both",
    at: "jn1tpm tx7x95",
    summary: "A task says in ISO 8601 when it was made and when it last changed.",
  },
  ttlStated: {
    binds: "both",
    at: "xzxzos",
    summary: "The answer to `tasks/get` has the task's real `ttl`, or null for none.",
  },
  resultReturned: {
    binds: "both",
    at: "uqndov xcih9i lhu0en v5foqo",
    summary: "`tasks/result` gives what the request itself would have: its result, or its error.",
  },
  resultWaits: {
    binds: "both",
    at: "opv3ud",
    summary: "`tasks/result` is not answered until the task has ended.",
  },
  resultNamesTask: {
    binds: "both",
    at: "i1z1m4",
    summary: "The answer to `tasks/result` names its task in `_meta`.",
  },
  related: {
    binds: "both",
    at: "iexxgt 18akto o1vxuh 60p7y8",
    summary: "A message that belongs to a task names that task in `_meta`.",
  },
  paramDecides: {
    binds: "both",
    at: "i6b4en nr6v2a",
    summary: "The `taskId` in the params says which task is meant, whatever `_meta` says.",
  },
  listed: {
    binds: "both",
    at: "rm02yx qlqb0w",
    summary: "Paging through `tasks/list` reaches each task that `tasks/get` knows.",
  },
  cursorOpaque: {
    binds: "both",
    at: "iepptj",
    summary: "A cursor of `tasks/list` is sent back as it came.",
  },
  cancelledFirst: {
    binds: "both",
    at: "1kqssp",
    summary: "A task is `cancelled` by the time that `tasks/cancel` is answered.",
  },
  endedNotCancelled: {
    binds: "both",
    at: "jdyd1j d58mo1",
    summary: "Cancelling a task that has ended gets error -32602.",
  },
  unknownIdRefused: {
    binds: "both",
    at: "fmz0zm",
    summary: "An id that names no task gets error -32602.",
  },
  badCursorRefused: {
    binds: "both",
    at: "9if05v",
    summary: "A cursor that `tasks/list` never gave gets error -32602.",
  },
  pollInterval: {
    binds: "both",
    at: "gpkmyb sdw3do",
    summary: "One polls no faster than `pollInterval` says.",
  },

  transportKept: {
    binds: "both",
    at: "5y8r5o",
    summary: "Tasks change nothing about Streamable HTTP.",
    unseen: "It points to the transport's own clauses, which are checked on task traffic too.",
  },
  notificationsNotReliedOn: {
    binds: "both",
    at: "vioh71 gahuen",
    summary: "One does not count on being told when a task changes.",
    unseen: "A side that waits looks the same as one that has lost interest.",
  },
  internalErrors: {
    binds: "both",
    at: "i0baje",
    summary: "A failure of the task machinery itself is error -32603.",
    unseen: "The wire does not show what caused an error.",
  },
  boundToLogin: {
    binds: "both",
    at: "u7yhq1 k9a802 3b1on9",
    summary: "Where there is a login, a task is seen and reached only under the one that made it.",
  },

  eitherWay: {
    binds: "client",
    at: "9s5gxp",
    summary: "A tool whose `taskSupport` is optional can be called either way.",
  },
  ttlAsked: { binds: "both", at: "ihl2dm", summary: "One can say how long a task is to be kept." },
  streamLeft: {
    binds: "client",
    at: "vdfm9c nvwcgi",
    summary: "A client can hang up on `tasks/get` or `tasks/result` whenever it likes.",
  },
  statusNotified: {
    binds: "both",
    at: "4yw2o4 hdffci",
    summary: "A change of status can be announced in a notification.",
  },
  taskDemanded: {
    binds: "both",
    at: "f1ibfa gfomwq",
    summary: "A side that runs a kind of request as a task can refuse it in any other form.",
  },
  ttlOverridden: {
    binds: "both",
    at: "21zbno",
    summary: "The `ttl` that was asked for can be replaced.",
  },
  expired: {
    binds: "both",
    at: "et7vvx",
    summary: "A task can be deleted once its `ttl` is up, even while it runs.",
  },
  pollIntervalGiven: {
    binds: "both",
    at: "m2yets",
    summary: "A task can suggest how often to poll.",
  },
  cancelledDeleted: {
    binds: "both",
    at: "02gwo3",
    summary: "A cancelled task can be deleted at once.",
  },
});
