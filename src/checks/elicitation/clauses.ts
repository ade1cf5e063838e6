/** Elicitation: a server's request for input from the user. */
import { defineClauses } from "../../spec/define.ts";

export const elicitationClauses = defineClauses("elicitation", {
  declared: {
    binds: "client",
    at: "k6oj45 rspf8e",
    summary: "A client that takes elicitations says so in its capabilities.",
  },
  someMode: {
    binds: "client",
    at: "1bavqv",
    summary: "A client that declares elicitation has the form mode, the URL mode or both.",
  },
  modeDeclared: {
    binds: "server",
    at: "phm1xf",
    summary: "A server uses only a mode that the client declares.",
  },
  modeRefused: {
    binds: "client",
    at: "9ajn02",
    summary: "A request in a mode that the client did not declare gets error -32602.",
  },
  asked: {
    binds: "server",
    at: "6yq1ho",
    summary: "A server can ask the user for input while it works on a request.",
  },
  modeOptional: {
    binds: "server",
    at: "lw00ur",
    summary: "A request for a form can leave `mode` out.",
  },
  formByDefault: {
    binds: "client",
    at: "1lw685",
    summary: "A request without `mode` is a request for a form.",
    unseen: "A client can refuse any request, and a refusal does not show how it read the mode.",
  },
  flatForm: {
    binds: "server",
    at: "46eyzv 7a13dr",
    level: "MUST",
    summary: "A form's schema is a flat object of strings, numbers, booleans and choices.",
  },
  noSecrets: {
    binds: "server",
    at: "0uvu84 uucecu d6d9pi drqj24 a73fps",
    summary: "A form never asks for a password, key, token or card number.",
  },
  urlValid: {
    binds: "server",
    at: "rftaww",
    summary: "The `url` of an elicitation is a URL.",
  },
  urlHttps: {
    binds: "server",
    at: "w9b68o",
    summary: "Outside development, the URL is https.",
  },
  urlWithoutSecrets: {
    binds: "server",
    at: "luvukt m0gy0i dqgdzf",
    summary: "The URL holds no credential or personal data, and grants no access by itself.",
  },
  noLinksInForms: {
    binds: "server",
    at: "fgv0qn",
    summary: "A form holds no link that is meant to be clicked.",
    unseen: "A URL in a text does not show what it is meant for.",
  },
  completionSent: {
    binds: "server",
    at: "570fs4",
    summary: "A server can tell the client that a URL elicitation is over.",
  },
  completionId: {
    binds: "server",
    at: "1f79ro gdk0ox",
    summary: "Word of completion names an elicitation that this client was given.",
  },
  completionAwaited: {
    binds: "client",
    at: "38mwu6",
    summary: "A client can wait for word of completion and then try again.",
  },
  unknownIgnored: {
    binds: "client",
    at: "ez7gii cn5su3",
    summary:
      "A client reads nothing into an elicitation's id, and ignores word of one that it does not await.",
    unseen: "Ignoring sends nothing, and a retry can have other causes.",
  },
  requiredError: {
    binds: "server",
    at: "fjcktn",
    summary: "A request that first needs a URL elicitation can get error -32042.",
  },
  requiredErrorLists: {
    binds: "server",
    at: "qks0ka 6p8dog 9afee4",
    summary: "Error -32042 lists the URL elicitations that are needed, each with its id.",
  },
  requiredErrorUsed: {
    binds: "server",
    at: "pbvbmu",
    summary:
      "A request that is held up by an elicitation is refused with -32042 and no other code.",
    unseen: "Another error does not show that an elicitation was its cause.",
  },
  answerFits: {
    binds: "client",
    at: "howfyq piwsaf",
    summary: "What the user entered fits the schema of the form.",
  },
  answersValidated: {
    binds: "server",
    at: "8d0smn",
    summary: "A server checks an answer against its own form.",
    unseen: "It takes a tool that asks, and knowledge of what the tool does with the answer.",
  },
  refusalHandled: {
    binds: "server",
    at: "5t924m",
    summary: "A server copes when the user declines or cancels, or the client fails.",
  },
  userInControl: {
    binds: "client",
    at: "k28hbo 3zt3ck yoqrgl 4wxkna 8lyv7s",
    summary: "The user sees who asks and where a URL leads, and can edit, decline or cancel.",
    unseen: "It concerns the client's user interface.",
  },
  defaultsFilled: {
    binds: "client",
    at: "cgta6x",
    summary: "A client that supports defaults shows them in the form's fields.",
  },
  userInformed: {
    binds: "client",
    at: "6ikt9x 7imx5m hkmazz d06r19 h62eav 8kfhge 2rwpbs vcvofy tk1pkl p3hjd7",
    summary:
      "The client explains each request, limits the rate, and lets the user approve, retry or refuse.",
    unseen: "It concerns the client's user interface.",
  },
  urlOpenedSafely: {
    binds: "client",
    at: "5uq8vh uvm37d 4c0dqt peo14l t84o74",
    summary:
      "A client shows the whole URL, touches it only with consent, and cannot look into the page.",
    unseen: "The page is opened outside the MCP traffic.",
  },
  urlShownSafely: {
    binds: "client",
    at: "kj585d thjgd9 i8cfwp",
    summary: "A client stresses the domain, warns of look-alikes, and makes no other text a link.",
    unseen: "It concerns the client's user interface.",
  },
  stateBound: {
    binds: "server",
    at: "zs7j2z d564up xqb6v0 qjcqki hvai86 d96of6 qv5ivs wapbl6",
    summary:
      "A server ties an elicitation and its state to a verified user, and guards that state.",
    unseen: "It takes the logins of two users, and knowledge of the server's tools.",
  },
  sameUser: {
    binds: "server",
    at: "bfrohq f9jfc1 pgcwbu",
    summary: "Whoever opens the URL is shown to be the user for whom it was made.",
    unseen: "The page is opened outside the MCP traffic.",
  },
  thirdPartyApart: {
    binds: "server",
    at: "3z0hvp aesz6z sn4pn0 vj56rm rju35n",
    summary:
      "URL mode is no login to the server itself, and credentials for a third party stay apart from the client's.",
    unseen: "The traffic between the server and the third party is out of sight.",
  },
});
