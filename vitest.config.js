import { defineConfig } from "vitest/config";

const MOCKS_MODULES = ["test/engine/runner/second-modern-revision.test.js"];

/** These run whole commands many times over, which takes from ten seconds to a minute a file. */
const WHOLE_RUNS = [
  "assert/assert",
  "checks/{clean,obligations,sdk-traffic,explore/explore,tasks/experiments,client/pollers}",
  "cli/{check,report}",
  "client/{call,call-tasks,watch}",
  "engine/probe/{command,faulty-clients,flattery,logins}",
  "engine/runner/{bad-http,bad-stdio,ended-sessions,load,no-harm}",
  "fleet/fleet",
  "hosts/hosts",
  "login/stored",
  "record/sdk-clients",
  "replay/{replay,round-trip}",
  "secrets/every-command",
  "settle/{advice,demo,disputes,files,rulings,sdk,logins,client/referred}",
  "workarounds/ledger",
].map((name) => `test/${name}.test.js`);

const project = (name, include, { exclude = [], isolate = false } = {}) => ({
  test: {
    name,
    include,
    exclude: ["**/node_modules/**", ...exclude],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxConcurrency: 3,
    chaiConfig: { truncateThreshold: 0 },
    // Loading the source takes seconds, so the files that a worker runs share one copy of it.
    isolate,
    server: { deps: { external: [/\/dist\//] } },
    unstubEnvs: true,
    restoreMocks: true,
    // Compiling the source takes longer than most test files, so it is kept between runs.
    experimental: { fsModuleCache: true },
  },
});

export default defineConfig({
  test: {
    // Much of a test's time is waiting, so no core is held back.
    maxWorkers: "100%",
    globalSetup: "test/support/build.js",
    projects: [
      // Needs only Node.
      project("unit", ["test/**/*.test.js"], {
        exclude: ["test/{tables,interop,shared}/**", ...MOCKS_MODULES, ...WHOLE_RUNS],
      }),
      project("unit-isolated", MOCKS_MODULES, { isolate: true }),
      project("runs", WHOLE_RUNS),
      // Needs Node, a shell and curl, and takes long: every fault and freedom, on every transport.
      project("tables", ["test/tables/**/*.test.js"]),
      // Needs Python, nginx, Caddy, Chromium and curl.
      project("interop", ["test/interop/**/*.test.js"]),
      // Needs the specification and the public HAR files.
      project("shared", ["test/shared/**/*.test.js"]),
    ],
  },
});
