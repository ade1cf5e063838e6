/** The origins and the permissions that an app asks its host for. */
import type { Rule } from "../../engine/rule.ts";
import { at, brief, formatPath, isObject, type Json, type JsonPath } from "../../wire/json.ts";
import { asAHost } from "./as-a-host.ts";
import { appClauses as clauses } from "./clauses.ts";
import { eachApp } from "./resource.ts";

const LISTS = ["connectDomains", "resourceDomains", "frameDomains", "baseUriDomains"];
const PERMISSIONS = ["camera", "microphone", "geolocation", "clipboardWrite"];

type Misfit = [path: JsonPath, complaint: string];

function* misfitsOfCsp(csp: Json): Generator<Misfit, void, void> {
  if (!isObject(csp)) return yield [[], "is not an object"];
  for (const [name, origins] of Object.entries(csp)) {
    const meant = LISTS.find(
      (list) => list.toLowerCase() === name.replaceAll("_", "").toLowerCase(),
    );
    if (!meant) continue;
    if (meant !== name) yield [[name], `is not read by hosts, which look for ${meant}`];
    else if (!Array.isArray(origins)) yield [[name], "is not a list of origins"];
    // A host joins them into a header, where these characters would start another source or rule.
    for (const [index, origin] of (Array.isArray(origins) ? origins : []).entries()) {
      const single = typeof origin === "string" && /^[^\s;,'"]+$/.test(origin);
      if (!single) yield [[name, index], `is ${brief(origin)}, which is not one origin`];
    }
  }
}

function* misfitsOf(ui: Json): Generator<Misfit, void, void> {
  if (!isObject(ui)) return yield [[], "is not an object"];
  const { csp, permissions, domain, prefersBorder } = ui;
  for (const [path, complaint] of csp === undefined ? [] : misfitsOfCsp(csp)) {
    yield [["csp", ...path], complaint];
  }
  if (permissions !== undefined && !isObject(permissions)) {
    yield [["permissions"], 'is not an object, such as { "camera": {} }'];
  }
  for (const name of PERMISSIONS) {
    const asked = at(permissions, name);
    if (asked !== undefined && !isObject(asked)) yield [["permissions", name], "is not {}"];
  }
  if (domain !== undefined && typeof domain !== "string") yield [["domain"], "is not a string"];
  if (prefersBorder !== undefined && typeof prefersBorder !== "boolean") {
    yield [["prefersBorder"], "is neither true nor false"];
  }
}

export const policy: Rule = {
  id: "apps/policy",
  title: "An app's security policy and permissions are well-formed",
  headline: "An app's security policy or permissions are malformed",
  party: "server",
  clause: clauses.resourceMeta,
  fix: 'Write them as "ui": { "csp": { "connectDomains": ["https://api.example.com"] }, "permissions": { "camera": {} } }.',
  traffic: asAHost,
  watch: eachApp((contents, name) => {
    const ui = at(contents, "_meta", "ui");
    if (ui === undefined) return undefined;
    const [misfit] = misfitsOf(ui);
    if (!misfit) return false;
    const path = ["_meta", "ui", ...misfit[0]];
    return { at: path, message: `In the app ${name}, ${formatPath(path)} ${misfit[1]}.` };
  }),
};
