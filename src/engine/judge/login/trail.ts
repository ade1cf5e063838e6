/** Keeps what has happened since each MCP server last let the client in. */
import type { TranscriptEvent } from "../../../capture/events.ts";
import {
  gotToken,
  lacksScope,
  operationOf,
  serverOf,
  statusOf,
  type AccessEvent,
  type LoginEvent,
} from "../../../capture/login-facts.ts";
import { Recent } from "../../../capture/recent.ts";

export type TrailEvent = LoginEvent | AccessEvent;

export interface LoginTrail {
  /** The refusals and the steps that have not led to a served request. */
  open: TrailEvent[];
  /** The latest token response, even if its token has worked since. */
  issued?: LoginEvent;
  /** A request has been served since then. */
  worked: boolean;
}

const MOST_SERVERS = 50;
const MOST_EVENTS = 400;

export const isStep = (event: TrailEvent): event is LoginEvent => event.type === "login";

/** The refusal that matters: a client gets by without its GET stream. */
export function lastRefusal(events: TrailEvent[]): AccessEvent | undefined {
  const refusals = events.filter((event) => event.type === "access");
  return refusals.findLast(({ exchange }) => exchange.request.method === "POST") ?? refusals.at(-1);
}

export class LoginTrails {
  readonly #trails = new Recent<string, LoginTrail>(MOST_SERVERS);

  push(event: TranscriptEvent): void {
    if (event.type === "login") {
      const trail = this.#add(event);
      if (gotToken(event)) Object.assign(trail, { issued: event, worked: false });
    } else if (event.type === "access" && event.exchange.request.method !== "OPTIONS") {
      const status = statusOf(event.exchange);
      if (status === 401 || lacksScope(event.exchange)) return void this.#add(event);
      const trail = this.#trails.get(serverOf(event));
      if (!trail) return;
      if (status === 403 && trail.issued && !trail.worked) this.#add(event);
      else if (status !== 403) admit(trail, event);
    }
  }

  all(): LoginTrail[] {
    return this.#trails.values();
  }

  #add(event: TrailEvent): LoginTrail {
    const trail = this.#trails.obtain(serverOf(event), () => ({ open: [], worked: false }));
    if (trail.open.push(event) > MOST_EVENTS) trail.open.splice(0, MOST_EVENTS / 2);
    return trail;
  }
}

/** Any answer but 401 and 403 shows that the request got past the check of its token. */
function admit(trail: LoginTrail, event: AccessEvent): void {
  const { open, issued } = trail;
  const status = statusOf(event.exchange);
  if (status >= 300 && !(issued && event.exchange.request.method === "POST")) return;
  if (issued && event.exchange.at >= issued.at) trail.worked = true;
  if (open.length === 0) return;
  const refusal = lastRefusal(open);
  const renewed = refusal && issued && open.indexOf(issued) > open.indexOf(refusal);
  const past =
    refusal?.exchange.request.method !== "POST" ||
    operationOf(refusal) === operationOf(event) ||
    (renewed && trail.worked && !lacksScope(refusal.exchange));
  if (past) trail.open = [];
}
