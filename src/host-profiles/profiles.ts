/** The hosts that we know. `npm run hosts` writes measured.json; the other facts are kept here. */
import { WitnessError } from "../errors.ts";
import measured from "./measured.json" with { type: "json" };
import type { HostFacts, HostLimitValues, HostProfile, Provenance } from "./profile.ts";

function facts(provenance: Provenance, values: Partial<HostLimitValues>): HostFacts {
  return Object.fromEntries(
    Object.entries(values).map(([key, value]) => [key, { ...provenance, value }]),
  );
}

const READ = { version: null, date: "2026-12" };

const documented = (source: string, values: Partial<HostLimitValues>, more?: Partial<Provenance>) =>
  facts({ basis: "documented", source, ...READ, ...more }, values);

const reported = (source: string, values: Partial<HostLimitValues>) =>
  facts({ basis: "reported", source, ...READ }, values);

function measuredOf(id: keyof typeof measured): HostFacts {
  const { version, date, values } = measured[id];
  const source = "npm run hosts";
  return facts({ basis: "measured", version, date, source }, values as Partial<HostLimitValues>);
}

export const PROFILES: readonly HostProfile[] = [
  {
    id: "claude-code",
    name: "Claude Code",
    facts: {
      ...documented(
        "code.claude.com/docs/en/mcp",
        {
          descriptionBytes: 2048,
          // The limit is 25,000 tokens, taken here as four characters each.
          resultSize: { characters: 100_000 },
          rootCombinator: "flattened or skipped",
          startSeconds: 30,
        },
        { date: "2026-08" },
      ),
      ...reported("modelcontextprotocol/inspector#1005", { booleanProperty: "list refused" }),
    },
  },
  {
    id: "claude-desktop",
    name: "Claude Desktop",
    facts: documented("claude.com/docs/connectors/faq", {
      resultSize: { characters: 150_000 },
      callSeconds: 300,
      missingGrants: ["client_credentials"],
    }),
  },
  {
    id: "cursor",
    name: "Cursor",
    prefix: "{server}",
    facts: {
      ...reported("ComposioHQ/composio#2788", {
        namePattern: { pattern: "^.{0,60}$", inWords: "about 60 characters" },
      }),
      ...reported("Snowflake-Labs/mcp#77", { toolCount: 40 }),
    },
  },
  {
    id: "vscode",
    name: "VS Code",
    facts: documented(
      "microsoft/vscode-copilot-chat, toolSchemaNormalizer.ts and configurationService.ts",
      {
        arrayWithoutItems: "tool refused",
        invalidInDraft07: "tool refused",
        rootCombinator: "deleted",
        toolCount: 128,
      },
      { version: "31acd00a" },
    ),
  },
  {
    id: "codex",
    name: "Codex",
    prefix: "mcp__{server}__",
    facts: {
      ...documented("Codex's page on MCP", { transports: ["stdio", "http"] }),
      ...documented("openai/codex#28234", { callSeconds: 300 }),
      ...measuredOf("codex"),
    },
  },
  {
    id: "gemini-cli",
    name: "Gemini CLI",
    prefix: "mcp_{server}_",
    facts: {
      ...documented(
        "docs/tools/mcp-server.md in @google/gemini-cli",
        { transports: ["stdio", "http", "sse"], callSeconds: 600 },
        { version: "0.72.0" },
      ),
      ...measuredOf("gemini-cli"),
    },
  },
  { id: "opencode", name: "opencode", prefix: "{server}_", facts: measuredOf("opencode") },
  {
    id: "gemini-api",
    name: "Gemini API",
    facts: {
      ...reported("google-gemini/gemini-cli#7869", {
        namePattern: {
          pattern: "^[A-Za-z_].{0,63}$",
          inWords: "64 characters, the first a letter or _",
        },
      }),
      ...reported("cline/cline#7339", { arrayWithoutItems: "tool refused" }),
      ...reported("modelcontextprotocol/inspector#2395", { typeList: "tool refused" }),
    },
  },
  {
    id: "openai-api",
    name: "OpenAI API",
    facts: {
      ...documented("openai/openai-node, shared.ts", {
        namePattern: { pattern: "^[\\w-]{1,64}$", inWords: "64 letters, digits, _ and -" },
      }),
      ...documented("OpenAI's guide to structured outputs", { strictLevels: 10 }),
    },
  },
];

const ALIASES: Record<string, string> = { gemini: "geminicli", claudeai: "claudedesktop" };

/** However the name is spelt: "VS Code", "vs-code", "vscode". */
export function profileNamed(name: string): HostProfile {
  const bare = (text: string) => text.toLowerCase().replace(/[^a-z]/g, "");
  const profile = PROFILES.find(({ id }) => [bare(name), ALIASES[bare(name)]].includes(bare(id)));
  if (profile) return profile;
  throw new WitnessError(
    `We know no host named "${name}".`,
    `Give one of ${PROFILES.map(({ id }) => id).join(", ")}.`,
  );
}
