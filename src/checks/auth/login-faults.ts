/** Faults of the demo's authorization server, and of the way in which the demo takes tokens. */
import { createHash } from "node:crypto";
import {
  editDocument,
  FIXED_TOKENS,
  LOGGED_IN,
  oauth,
  TOKEN,
} from "../../server/demo/modules/oauth.ts";
import { tasks } from "../../server/demo/modules/tasks.ts";
import type { Fault } from "../../server/demo/switches.ts";
import {
  editAnswer,
  emptyAnswer,
  intercept,
  jsonAnswer,
  setHeader,
} from "../../server/demo/wrap.ts";
import type { Call } from "../../server/kit/call.ts";
import type { HttpAnswer, IncomingRequest, Layer } from "../../server/kit/layer.ts";
import { HEADER } from "../../spec/names.ts";
import { MODERN, revisionsWith, span } from "../../spec/revisions.ts";
import { header, withoutHeader } from "../../wire/headers.ts";
import { stringAt } from "../../wire/json.ts";
import { authFault } from "../common/faults.ts";

const [AUTHORIZE, TOKEN_PATH] = ["/authorize", "/token"];
const TWO_USERS = { ...LOGGED_IN, otherLogin: FIXED_TOKENS.bob };

const probed = (name: string, summary: string, hooks: Partial<Fault>) =>
  authFault(name, summary, { needs: { ...LOGGED_IN, loginProbes: true }, ...hooks });

const formOf = ({ body }: IncomingRequest) => new URLSearchParams(body);

/** Edits the query of each authorization request and the form of each token request. */
const editParameters = (edit: (params: URLSearchParams) => unknown): Pick<Layer, "http"> => ({
  http(request, next) {
    const [url, form] = [new URL(request.url), formOf(request)];
    if (url.pathname === AUTHORIZE) edit(url.searchParams);
    if (url.pathname !== TOKEN_PATH) return next({ ...request, url });
    edit(form);
    return next({ ...request, body: form.toString() });
  },
});

/** Edits the parameters with which the browser is sent back. */
const editRedirect = (edit: (params: URLSearchParams) => unknown) =>
  editAnswer((answer, { url }) => {
    const location = url.pathname === AUTHORIZE ? header(answer.headers, "location") : undefined;
    if (location === undefined) return;
    const back = new URL(location);
    edit(back.searchParams);
    answer.headers = setHeader(answer, "Location", back.href).headers;
  });

/** Answers a token request again as it did the first time, if it has the same value of `name`. */
function repeatAnswers(name: string): Pick<Layer, "http"> {
  const answers = new Map<string, HttpAnswer>();
  return {
    async http(request, next) {
      const key = request.url.pathname === TOKEN_PATH && formOf(request).get(name);
      if (!key) return next(request);
      const answer = answers.get(key) ?? (await next(request));
      if (answer.status === 200) answers.set(key, answer);
      return { ...answer };
    },
  };
}

const isRefresh = (request: IncomingRequest) =>
  formOf(request).get("grant_type") === "refresh_token";
const redirectUriOf = ({ url }: IncomingRequest) =>
  url.pathname === AUTHORIZE ? (url.searchParams.get("redirect_uri") ?? "") : "";

const ANY_VERIFIER = "a".repeat(43);

export const loginFaults: Fault[] = [
  probed(
    "auth/registration-response",
    "Answers a registration with 200, not 201.",
    editAnswer((answer) => answer.status === 201 && (answer.status = 200)),
  ),
  probed(
    "auth/authorization-response",
    "Sends the browser back without the state.",
    editRedirect((params) => params.delete("state")),
  ),
  probed(
    "auth/iss",
    "Names another issuer in iss.",
    editRedirect((params) => params.set("iss", "https://login.invalid")),
  ),
  probed("auth/iss-unannounced", "Sends iss, and does not say so in its metadata.", {
    trips: ["auth/iss"],
    revisions: MODERN,
    ...editDocument(
      "/.well-known/oauth-authorization-server",
      (document) => delete document.authorization_response_iss_parameter_supported,
    ),
  }),
  probed(
    "auth/token-response",
    "Leaves token_type out of the token response.",
    editDocument(TOKEN_PATH, (document) => delete document.token_type),
  ),
  probed(
    "auth/token-not-cached",
    "Sends tokens without Cache-Control.",
    editAnswer((answer, { url }) => {
      if (url.pathname === TOKEN_PATH)
        answer.headers = withoutHeader(answer.headers, "cache-control");
    }),
  ),
  probed(
    "auth/token-error",
    "Refuses a token request with plain text.",
    editAnswer((answer, { url }) => {
      if (url.pathname === TOKEN_PATH && answer.status === 400) answer.body = "Bad Request";
    }),
  ),
  probed(
    "auth/redirect-validated",
    "Sends its errors to any redirect URI.",
    editAnswer((answer, request) => {
      const uri = redirectUriOf(request);
      if (answer.status !== 400 || !/^https:[!-~]+$/.test(uri)) return;
      const state = request.url.searchParams.get("state") ?? "";
      const query = new URLSearchParams({
        error: "invalid_request",
        state,
        iss: `http://${header(request.headers, "host")}`,
      });
      Object.assign(answer, emptyAnswer(302, [["Location", `${uri}?${query}`]]), { body: "" });
    }),
  ),
  probed(
    "auth/loopback-port",
    "Takes a client's redirect URI only on the port that it first had.",
    {
      fresh() {
        const first = new Map<string | null, string>();
        return intercept((request) => {
          const [id, uri] = [request.url.searchParams.get("client_id"), redirectUriOf(request)];
          if (!uri.startsWith("http:")) return false;
          if (!first.has(id)) first.set(id, uri);
          return first.get(id) !== uri && jsonAnswer(400, '{"error":"invalid_request"}');
        });
      },
    },
  ),
  probed(
    "auth/pkce-enforced",
    "Takes any code_verifier, or none.",
    editParameters((params) => {
      if (params.has("code")) params.set("code_verifier", ANY_VERIFIER);
      if (!params.has("code_challenge")) return;
      params.set("code_challenge", createHash("sha256").update(ANY_VERIFIER).digest("base64url"));
    }),
  ),
  probed("auth/pkce-optional", "Gives a code to a client that sends no code_challenge.", {
    trips: ["auth/pkce-enforced"],
    ...editParameters((params) => {
      if (!params.has("response_type") || params.has("code_challenge")) return;
      params.set("code_challenge", ANY_VERIFIER);
      params.set("code_challenge_method", "S256");
    }),
  }),
  probed("auth/code-once", "Redeems a code any number of times.", {
    fresh: () => repeatAnswers("code"),
  }),
  probed(
    "auth/refresh",
    "Issues refresh tokens, and refuses them all.",
    intercept((request) => isRefresh(request) && jsonAnswer(400, '{"error":"invalid_grant"}')),
  ),
  probed(
    "auth/refresh-rotated",
    "Gives a public client no new refresh token.",
    editDocument(
      TOKEN_PATH,
      (document, request) => isRefresh(request) && delete document.refresh_token,
    ),
  ),
  probed("auth/refresh-once", "Takes a refresh token that it has replaced.", {
    fresh: () => repeatAnswers("refresh_token"),
  }),
  probed(
    "auth/audience",
    "Takes a token that was requested for another server.",
    editParameters((params) => params.delete("resource")),
  ),
  probed("auth/scope-refusal", "Calls a token with too little scope invalid.", {
    revisions: span("2025-11-25"),
    ...editAnswer((answer) => {
      const challenge = header(answer.headers, "www-authenticate") ?? "";
      if (!challenge.includes("insufficient_scope")) return;
      const changed = challenge.replace("insufficient_scope", "invalid_token");
      Object.assign(answer, setHeader(answer, "WWW-Authenticate", changed), { status: 401 });
    }),
  }),
  probed("auth/token-in-query", "Takes a token from the URL's query.", {
    http(request, next) {
      const token = request.url.searchParams.get("access_token");
      return next(token ? setHeader(request, "Authorization", `Bearer ${token}`) : request);
    },
  }),
  authFault("auth/session-of-other", "Serves a session to any user who has its id.", {
    revisions: revisionsWith("sessions"),
    needs: TWO_USERS,
    fresh() {
      const openers = new Map<string | undefined, string>();
      return {
        async http(request, next) {
          const sent = header(request.headers, "authorization");
          const opener = openers.get(header(request.headers, HEADER.session));
          const known = sent === TOKEN || sent === `Bearer ${FIXED_TOKENS.bob}`;
          const answer = await next(
            known && opener ? setHeader(request, "Authorization", opener) : request,
          );
          const opened = header(answer.headers, HEADER.session);
          if (opened && sent && !openers.has(opened)) openers.set(opened, sent);
          return answer;
        },
      };
    },
  }),
  authFault("auth/task-of-other", "Shows a task to any user who has its id.", {
    revisions: tasks.revisions,
    modules: [oauth, tasks],
    needs: TWO_USERS,
    fresh() {
      const makers = new Map<string | undefined, Pick<Call, "session" | "context">>();
      return {
        async method(call, next) {
          const maker = call.method === "tasks/get" && makers.get(stringAt(call.params, "taskId"));
          const result = await next(maker ? { ...call, ...maker } : call);
          const made = call.method === "tools/call" && stringAt(result.task ?? result, "taskId");
          if (made) makers.set(made, { session: call.session, context: call.context });
          return result;
        },
      };
    },
  }),
];
