/** The two kinds of login scenario: one that a client must get through, and one that it must leave. */
import {
  bearerIn,
  statusOf,
  type AccessEvent,
  type LoginEvent,
} from "../../../../capture/login-facts.ts";
import type { Ceiling } from "../../../../engine/check.ts";
import { stopIn, type LoginStop } from "../../../../engine/judge/login/stop.ts";
import { LoginTrails, type TrailEvent } from "../../../../engine/judge/login/trail.ts";
import { broken, held, skipped, type Outcome } from "../../../../engine/outcome.ts";
import { pending } from "../../../../engine/probe/observation.ts";
import type { ScenarioRun } from "../../../../engine/probe/scenario-run.ts";
import type { OtherRuns, Scenario } from "../../../../engine/probe/scenario.ts";
import type { Evidence } from "../../../../results/result.ts";
import type { Layer } from "../../../../server/kit/layer.ts";
import type { Clause } from "../../../../spec/clause.ts";
import { has, type Trait } from "../../../../spec/revisions.ts";
import { header } from "../../../../wire/headers.ts";
import { printedAddresses } from "./browser.ts";
import { LoginSite, type SiteSettings } from "./site.ts";

/** The plain login, which the other login scenarios differ from in one way each. */
export const LOGIN = "login";
const GROUP = "logins";
const KEPT_EVENTS = 500;
const SHOWN_EXCHANGES = 8;
/** The control waits longer, to see whether the client opens a real browser. */
const BROWSER_WAIT_MS = { control: 1000, trial: 100 };

/** What a client did in one run of a login scenario. */
export class LoginRun {
  readonly events: TrailEvent[] = [];
  readonly #trails = new LoginTrails();

  constructor(readonly scenarioRun: ScenarioRun) {
    scenarioRun.listeners.push((event) => {
      this.#trails.push(event);
      const kept = event.type === "login" || event.type === "access";
      if (kept && this.events.length < KEPT_EVENTS) this.events.push(event);
    });
  }

  steps(...names: LoginEvent["step"][]): LoginEvent[] {
    return this.events
      .filter((event) => event.type === "login")
      .filter(({ step }) => names.length === 0 || names.includes(step));
  }

  /** The answers to the client's POSTs. */
  get answers(): AccessEvent[] {
    return this.events
      .filter((event) => event.type === "access")
      .filter(({ exchange }) => exchange.request.method === "POST");
  }

  /** Those whose token was taken. */
  get admitted(): AccessEvent[] {
    return this.answers.filter(
      ({ exchange }) => bearerIn(exchange) && ![401, 403].includes(statusOf(exchange)),
    );
  }

  get stop(): LoginStop | undefined {
    return this.#trails.all().map(stopIn).find(Boolean);
  }

  /** The client has stopped by itself. */
  get over(): boolean {
    return /^(left|stalled|done)$/.test(this.scenarioRun.ending ?? "");
  }

  get evidence(): Evidence {
    return { trial: this.events.slice(-SHOWN_EXCHANGES).map(({ exchange }) => exchange) };
  }

  /** What a rule found in this run, as the outcome of the experiment that has its id. */
  breachOf(id: string): Outcome | undefined {
    const result = this.scenarioRun
      .ruleResults()
      .find(({ check, attempts }) => check === id && attempts.failed > 0);
    if (!result) return undefined;
    const { message, evidence, verdict } = result;
    return broken(message, {
      evidence,
      atMost: verdict === "fail" ? undefined : (verdict as Ceiling),
    });
  }
}

const runs = new WeakMap<ScenarioRun, LoginRun>();

export interface LoginScenario extends Pick<Scenario, "name" | "summary" | "confirmed"> {
  site?: SiteSettings;
  /** Layers around the site. */
  around?: (site: LoginSite, scenarioRun: ScenarioRun) => Layer[];
  /** It is left out for a client whose revision does not have this clause or trait. */
  since?: Clause | Trait;
  /** Why the control leaves nothing to try, if it does. */
  needless?: (control: LoginRun) => string | false;
  done: (run: LoginRun) => boolean;
  read: (run: LoginRun) => Outcome;
}

function outOfRevision(run: LoginRun, since: LoginScenario["since"]): string | false {
  const revision = run.steps().at(-1)?.revision;
  if (!since || !revision) return false;
  const applies = typeof since === "string" ? has(revision, since) : since.sources[revision];
  return !applies && `It has no part in ${revision}.`;
}

function needless(declared: LoginScenario, others: OtherRuns, named: boolean): string | false {
  const scenarioRun = others(LOGIN);
  const control = scenarioRun && runs.get(scenarioRun);
  if (!control?.admitted.length) return `The client did not log in in the control, ${LOGIN}.`;
  const opensBrowser = control
    .steps("authorization")
    .some(({ exchange }) => header(exchange.request.headers, "sec-fetch-mode") === "navigate");
  if (opensBrowser && !named) {
    return `The client opens a browser for each login, so this runs only with --scenario ${GROUP}.`;
  }
  return outOfRevision(control, declared.since) || (declared.needless?.(control) ?? false);
}

export function loginScenario(declared: LoginScenario): Scenario {
  const { name, summary, confirmed, site: settings = {}, around, since, done, read } = declared;
  const isControl = name === LOGIN;
  return {
    name,
    summary,
    confirmed,
    isControl,
    group: GROUP,
    httpOnly: true,
    layers(scenarioRun) {
      runs.set(scenarioRun, new LoginRun(scenarioRun));
      const site = new LoginSite(settings);
      const waitMs = BROWSER_WAIT_MS[isControl ? "control" : "trial"];
      const browser = scenarioRun.settings.scripted ? [printedAddresses(scenarioRun, waitMs)] : [];
      return [...browser, ...(around?.(site, scenarioRun) ?? []), ...site.layers()];
    },
    needless: (others, named) => !isControl && needless(declared, others, named),
    done(scenarioRun) {
      const run = runs.get(scenarioRun);
      return run !== undefined && done(run);
    },
    read(scenarioRun) {
      const run = runs.get(scenarioRun);
      const why = run && outOfRevision(run, since);
      return why ? skipped(why) : run && read(run);
    },
  };
}

/** A client that has started this many times is not going to get further. */
export const goesRound = (run: LoginRun) => run.steps("authorization", "token").length > 8;

interface Passable extends Omit<LoginScenario, "done" | "read"> {
  /** To follow "The client logged in". */
  where: string;
  /** Decides in place of the usual reading, if it returns something. */
  unless?: (run: LoginRun) => Outcome | false | undefined;
  atMost?: (run: LoginRun) => Ceiling | undefined;
}

/** A conforming server at which the client has to get in, as it did in the control. */
export function passable({ where, unless, atMost, ...declared }: Passable): Scenario {
  return loginScenario({
    ...declared,
    confirmed: true,
    done: (run) => run.admitted.length > 0 || goesRound(run),
    read(run) {
      const other = unless?.(run);
      if (other) return other;
      if (run.admitted.length > 0) return held(`The client logged in ${where}.`);
      if (!run.over || run.answers.length === 0) return pending("The client had not logged in.");
      const stop = run.stop?.summary ?? "It made no OAuth request.";
      const message = `The client did not log in ${where}. ${stop}`;
      const details = { evidence: run.evidence, atMost: atMost?.(run) };
      // By hand there is no control, and the user may have closed the browser.
      return run.scenarioRun.settings.scripted ? broken(message, details) : pending(message);
    },
  });
}

interface Unsound extends Omit<LoginScenario, "done" | "read"> {
  /** The rule that a client breaks if it goes on. */
  rule: string;
  /** The step whose answer is wrong. */
  at: LoginEvent["step"];
  /** To follow "The client stopped at". */
  what: string;
}

/** A server with one thing wrong, at which the client has to stop. */
export function unsound({ rule, at, what, ...declared }: Unsound): Scenario {
  const wentOn = (run: LoginRun) =>
    run.steps("token", at === "authorization" ? "token" : "authorization").length > 0;
  return loginScenario({
    needless: (control) =>
      control.steps("authorization").length === 0 && "The client logs in without a user.",
    ...declared,
    done: (run) => wentOn(run) || run.steps(at).filter(({ answer }) => answer).length > 4,
    read(run) {
      const breach = run.breachOf(rule);
      if (breach) return breach;
      const met = run.steps(at).some(({ outcome }) => outcome === "ok");
      if (!met || !run.over) return pending(`The client had not met or left ${what}.`);
      return wentOn(run)
        ? skipped(`The client went on without using ${what}.`)
        : held(`The client stopped at ${what}.`, { evidence: run.evidence });
    },
  });
}
