/** Sampling: a server's request for a model's answer. */
import { defineClauses } from "../../spec/define.ts";

export const samplingClauses = defineClauses("sampling", {
  declared: {
    binds: "client",
    at: "9zfnwq txny5d",
    summary: "A client that samples says so in its capabilities.",
  },
  toolsDeclared: {
    binds: "server",
    at: "puf4va",
    summary: "Tools are offered in sampling only to a client that declares `sampling.tools`.",
  },
  toolsRefused: {
    binds: "client",
    at: "wiw5vx isa4te",
    summary: "A client without `sampling.tools` answers a request that has tools with an error.",
  },
  contextDeclared: {
    binds: "server",
    at: "3xbev4 2labog 0eltqn vl9t1w",
    summary: "Context from servers is asked only of a client that declares `sampling.context`.",
  },
  resultsAlone: {
    binds: "server",
    at: "g2exx7",
    summary: "A message with tool results holds nothing else.",
  },
  usesAnswered: {
    binds: "server",
    at: "ywrxkg u0qp25 cw7iwx",
    summary: "Each tool use has its result in the very next message, and each result has its use.",
  },
  toolChoice: {
    binds: "client",
    at: "q8npt6 hc02l0 5hkbmf s83t9y",
    summary: "The model uses a tool when the mode is `required`, and no tool when it is `none`.",
  },
  unbalancedRefused: {
    binds: "client",
    at: "ytfaid juap7f",
    summary: "Tool results that are missing or mixed with other content get error -32602.",
  },
  rejection: {
    binds: "client",
    at: "x1hmmb gcwvqx",
    summary: "A request that the user turns down gets an error, with code -1.",
    unseen: "An error does not show that the user was its cause.",
  },
  maxTokens: {
    binds: "client",
    at: "zf0keb",
    summary: "The answer is no longer than `maxTokens`.",
    unseen: "Only the client knows how its model counts tokens.",
  },
  hintsInOrder: {
    binds: "client",
    at: "4ie48v",
    summary: "A client tries model hints in the order given.",
    unseen: "The wire does not show which models the client has.",
  },
  hintsWeighed: {
    binds: "client",
    at: "7tsuh5 403xa5 82f28n 70gq1q gj2c5m",
    summary: "A hint matches part of a model's name, and counts for more than the priorities.",
    unseen: "The wire does not show which models the client has.",
  },
  discretion: {
    binds: "client",
    at: "p3nb44 7v08kk n0fzvo bwffgl svtmrg lcbftp it3ytc 6wwdys djluk5 7ixwm7 s3ju3a",
    summary:
      "A client can change or ignore the prompt, context, preferences and tuning, and can sample less.",
  },
  stopReasons: {
    binds: "client",
    at: "oxag5l paz0ci 5on3ei 57pfr9",
    summary: "A client can give a stop reason of its own.",
  },
  metaPreserved: {
    binds: "client",
    at: "58frgg 3yyo0m",
    summary: "A client keeps the `_meta` of tool uses and results for later requests to its model.",
    unseen: "Those requests are outside the MCP traffic.",
  },
  resultsConform: {
    binds: "server",
    at: "8hnwuz ubas52",
    summary: "A tool result in sampling fits that tool's output schema.",
  },
  notRetained: {
    binds: "client",
    at: "70p604",
    summary: "A client keeps no messages from one request for the next.",
    unseen: "What reaches the model is outside the MCP traffic.",
  },
  humanInLoop: {
    binds: "client",
    at: "56xf7b ruutch wo9xdb l18iju aqp72y",
    summary: "A person can review, edit and refuse both the request and the answer.",
    unseen: "It concerns the client's user interface.",
  },
  bounded: {
    binds: "both",
    at: "m2qz7f 44c63o yro73y",
    summary: "Content is checked, and the rate and the rounds of tool use are limited.",
    unseen: "No limits are set.",
  },
  sensitiveData: {
    binds: "both",
    at: "s60r35",
    summary: "Both sides take care with sensitive data.",
    unseen: "Neither the data nor the care is defined.",
  },
});
