// What `judge` cannot conclude from a capture, and why. It must conclude all else that `check` does.
import { CHECKS } from "../../../src/checks/index.ts";

const REASONS = {
  "compares several exchanges": `
    lists/same-for-all tools/stable-order pagination/stable-cursor meta/any-request-first
    meta/cursor-portable lifecycle/version-echoed jsonrpc/by-hand jsonrpc/overlapping-requests
    jsonrpc/malformed-survived jsonrpc/keeps-answering jsonrpc/ids-per-client
    explore/combinations http/throttling
    cancellation/stray-ignored http/version-header-assumed sessions/missing-id round-trips/*
    jsonrpc/ids-per-client subscriptions/listen-served tasks/* auth/*`,
  "knows that it made a name or a value up": `
    pagination/invalid-cursor resources/not-found resources/invalid-uri prompts/unknown-name
    prompts/missing-argument completion/* tools/input-validated tools/misspelt-argument
    sessions/unknown-id http/foreign-origin`,
  "knows that the server has no legacy side": `
    versioning/initialize-names-versions http/get-and-delete-405 http/session-header-ignored
    http/last-event-id-ignored`,
  "waits for a set time": `
    stdio/exits-on-eof streams/closed-after-answer streams/delivery streams/idle`,
  "has no rule yet": `
    jsonrpc/malformed-refused jsonrpc/batch-received headers/param-characters`,
};
const LIVE_ONLY = Object.values(REASONS).flatMap((ids) => ids.trim().split(/\s+/));

const LIVE_ONLY_FAULTS = [
  // One -32601 may be about the name that was asked for. A live check tries every listed one.
  "capabilities/prompts-implemented",
  "capabilities/resources-implemented",
  // A silence is a fault only beside later requests that are answered.
  "jsonrpc/unknown-method-dropped",
  // Only we know that we made the method up. A server may have methods of its own.
  "jsonrpc/unknown-method",
  // A document is missing only once every place for it has been tried.
  "auth/server-metadata",
];

/** The rule that reports offline what an experiment reports live. */
export const OFFLINE_NAME = { "lifecycle/handshake": "shape/server-messages" };

/** A proxy may have changed a header since it was recorded, so these are at most warnings offline. */
export const MILDER_OFFLINE = /^headers\/(name-base64|param-(accepted|absent|base64))$/;

export function isLiveOnly(id, faultName) {
  const check = CHECKS.find((one) => one.id === id);
  if (LIVE_ONLY_FAULTS.includes(faultName)) return true;
  if (check.watch) return false;
  // A variation fails only beside its control.
  return "forms" in check || [id, id.replace(/\/.*/, "/*")].some((one) => LIVE_ONLY.includes(one));
}
