import {
  editChallenge,
  editDocument,
  hide,
  LOGGED_IN,
  oauth,
  SERVER_METADATA,
  withoutPointer,
} from "../../server/demo/modules/oauth.ts";
import type { Freedom } from "../../server/demo/switches.ts";
import { emptyAnswer } from "../../server/demo/wrap.ts";
import { span } from "../../spec/revisions.ts";
import { discoveryClauses } from "./clauses.ts";

const guarded = {
  modules: [oauth],
  needs: LOGGED_IN,
  transports: ["http"],
  revisions: span("2025-11-25"),
} as const;

export const freedoms: Freedom[] = [
  {
    ...guarded,
    name: "auth/required",
    summary: "Lets in no one without a token.",
    revisions: span("2025-03-26"),
    permittedBy: [discoveryClauses.optional],
  },
  {
    ...guarded,
    name: "auth/well-known-only",
    summary: "Leaves resource_metadata out of the challenge.",
    permittedBy: [discoveryClauses.eitherWay],
    ...editChallenge(withoutPointer),
  },
  {
    ...guarded,
    name: "auth/pointer-only",
    summary: "Keeps its metadata at a URL of its own, which only the challenge names.",
    permittedBy: [discoveryClauses.eitherWay],
    advisories: ["auth/metadata-locations"],
    ...hide(/oauth-protected-resource/),
    fresh: () => ({
      async http(request, next) {
        const url = new URL(
          request.url.href.replace("/about", "/.well-known/oauth-protected-resource"),
        );
        const answer = await next({ ...request, url });
        const headers = answer.headers.map(([name, value]): [string, string] => [
          name,
          value.replace("/.well-known/oauth-protected-resource", "/about"),
        ]);
        return { ...answer, headers };
      },
    }),
  },
  {
    ...guarded,
    name: "auth/openid-only",
    summary: "Has an authorization server that publishes only OpenID Connect metadata.",
    permittedBy: [discoveryClauses.delegation],
    http(request, next) {
      if (request.url.pathname === SERVER_METADATA) return emptyAnswer(404);
      const openId = request.url.pathname === "/.well-known/openid-configuration";
      return next(openId ? { ...request, url: new URL(SERVER_METADATA, request.url) } : request);
    },
  },
  {
    ...guarded,
    name: "auth/several-challenges",
    summary: "Offers Basic before Bearer, and asks for a scope that its metadata does not list.",
    permittedBy: [discoveryClauses.scopesNeedNotMatch],
    ...editChallenge(
      (challenge) =>
        `Basic realm="a, \\"b\\"", ${challenge.replace("Bearer", "bearer").replace("orders:read", "other")}`,
    ),
  },
  {
    ...guarded,
    name: "auth/no-registration-endpoint",
    summary: "Registers clients only by their metadata documents.",
    permittedBy: [discoveryClauses.dynamicRegistrationOptional],
    ...editDocument(SERVER_METADATA, (document) => delete document.registration_endpoint),
  },
];
