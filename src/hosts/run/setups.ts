/** How each host that needs no account is set up: offline, with our model and one server. */
import { stringify } from "smol-toml";
import type { ServerAddress } from "../../client/client-program.ts";
import type { Furnishing } from "./home.ts";
import { WitnessError } from "../../errors.ts";
import type { ModelApi } from "../model/api.ts";
import { chatApi } from "../model/chat.ts";
import { geminiApi } from "../model/gemini.ts";
import { responsesApi } from "../model/responses.ts";

export interface Wiring {
  modelUrl: string;
  /** The server's name in the host's config. */
  name: string;
  server: ServerAddress;
}

export interface HostSetup {
  program: string;
  /** The npm package that installs it. */
  package: string;
  api: ModelApi;
  prepare(wiring: Wiring): Furnishing & { args: string[] };
}

const PROMPT = "Call the tools.";

const codex: HostSetup = {
  program: "codex",
  package: "@openai/codex",
  api: responsesApi,
  prepare: ({ modelUrl, name, server }) => ({
    files: {
      ".codex/config.toml": stringify({
        model: "mock",
        model_provider: "mock",
        check_for_update_on_startup: false,
        analytics: { enabled: false },
        features: { plugins: false },
        model_providers: {
          mock: { name: "mock", base_url: `${modelUrl}/v1`, wire_api: "responses" },
        },
        mcp_servers: {
          [name]: { ...server, required: true, default_tools_approval_mode: "approve" },
        },
      }),
    },
    args: ["exec", "--skip-git-repo-check", PROMPT],
  }),
};

const gemini: HostSetup = {
  program: "gemini",
  package: "@google/gemini-cli",
  api: geminiApi,
  prepare: ({ modelUrl, name, server }) => ({
    files: {
      ".gemini/settings.json": JSON.stringify({
        security: { auth: { selectedType: "gemini-api-key" }, folderTrust: { enabled: false } },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
        model: { disableLoopDetection: true },
        mcpServers: {
          [name]: { ...("url" in server ? { httpUrl: server.url } : server), trust: true },
        },
      }),
    },
    args: ["-m", "gemini-2.5-flash", "-p", PROMPT],
    env: { GOOGLE_GEMINI_BASE_URL: modelUrl, GEMINI_API_KEY: "none", GEMINI_CLI_NO_RELAUNCH: "1" },
  }),
};

const opencode: HostSetup = {
  program: "opencode",
  package: "opencode-ai",
  api: chatApi,
  prepare: ({ modelUrl, name, server }) => ({
    files: {
      "work/opencode.json": JSON.stringify({
        autoupdate: false,
        share: "disabled",
        model: "mock/mock",
        enabled_providers: ["mock"],
        provider: {
          mock: {
            npm: "@ai-sdk/openai-compatible",
            options: { baseURL: `${modelUrl}/v1` },
            models: { mock: { tool_call: true } },
          },
        },
        mcp: {
          [name]:
            "url" in server
              ? { type: "remote", url: server.url }
              : { type: "local", command: [server.command] },
        },
      }),
    },
    args: ["run", PROMPT],
    env: {
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
      OPENCODE_DISABLE_CLAUDE_CODE: "1",
      npm_config_offline: "true",
    },
  }),
};

export const SETUPS = { codex, "gemini-cli": gemini, opencode };
export type RunnableHost = keyof typeof SETUPS;

export function isRunnable(id: string): id is RunnableHost {
  return Object.hasOwn(SETUPS, id);
}

/** By its id or its command. */
export function runnableNamed(name: string): RunnableHost {
  const ids = Object.keys(SETUPS).filter(isRunnable);
  const id = ids.find((one) => [one, SETUPS[one].program].includes(name.toLowerCase()));
  if (id) return id;
  throw new WitnessError(
    `We cannot start a host named "${name}".`,
    `Give one of ${ids.join(", ")}. For another host, see: mcp-witness probe --print-config`,
  );
}
