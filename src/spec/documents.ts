/**
 * The documents that a clause can belong to, besides the core revisions of `revisions.ts`.
 * After a change here, run `node scripts/index-sentences.js`.
 */
import { MODERN, type Revision, REVISIONS } from "./revisions.ts";
import { TASKS } from "./tasks.ts";

/** The makers' own repositories, which are all that `spec fetch` takes documents from. */
export const REPOSITORIES = {
  mcp: {
    url: "https://github.com/modelcontextprotocol/modelcontextprotocol",
    commit: "b0f60ba5409db7a6582440a7b473cc0398890f15",
  },
  http: {
    url: "https://github.com/httpwg/httpwg.github.io",
    commit: "d8cc2e842f1a7382477a3766569317acdccc573d",
  },
  tasks: {
    url: "https://github.com/modelcontextprotocol/ext-tasks",
    commit: "e4345978be1f602f1fc48d89051e8559dd5302a6",
  },
  apps: {
    url: "https://github.com/modelcontextprotocol/ext-apps",
    commit: "298e884ec3f02daba085acdb02042d73bd00b355",
  },
  oauth: {
    url: "https://github.com/oauth-wg/oauth-v2-1",
    commit: "6f86507b0fbd04a747ee413401daeb700ecbdd8f",
  },
  "client-metadata": {
    url: "https://github.com/oauth-wg/draft-ietf-oauth-client-id-metadata-document",
    commit: "111fe8d52876755fe7e4681c0847f8b5d688a5b5",
  },
} as const;
export type RepositoryName = keyof typeof REPOSITORIES;

/** Which sides must list an extension in `capabilities.extensions` for its clauses to apply. */
export type DeclaredBy = readonly ("client" | "server")[];

export interface Extension {
  id: string;
  declaredBy: DeclaredBy;
  /** The values that it adds to `resultType`. */
  resultTypes?: readonly string[];
}

export interface DocumentFile {
  /** The name under which the index and the clauses know this file. */
  page: string;
  format: "markdown" | "json-schema" | "rfc-xml" | "rfc-text" | "kramdown";
  /** Its place in a copy of the documents. */
  path: string;
  /** Where a reader finds it. A citation adds the anchor. */
  url: string;
  /** Where `spec fetch` gets it. Without this it is quoted only from a copy that the user has. */
  origin?: { repository: RepositoryName; path: string };
}

export interface SpecDocument {
  name: string;
  date: string;
  /** The core revisions under which it holds. */
  revisions: readonly Revision[];
  files: readonly DocumentFile[];
  /** The sections that a clause may cite. All of them, unless given. */
  sections?: readonly string[];
  /** Every MUST of an extension needs a clause. Of other documents, only those that we rely on. */
  extension?: Extension;
}

function rfc(number: number, date: string, file: Partial<DocumentFile> = {}): SpecDocument {
  const page = `rfc${number}`;
  const url = `https://www.rfc-editor.org/rfc/${page}`;
  return {
    name: `RFC ${number}`,
    date,
    revisions: REVISIONS,
    files: [{ page, url, format: "rfc-text", path: `oauth/${page}.txt`, ...file }],
  };
}

function httpRfc(number: number, date: string, ...sections: string[]): SpecDocument {
  const path = `specs/rfc${number}.xml`;
  return {
    ...rfc(number, date, { format: "rfc-xml", path, origin: { repository: "http", path } }),
    sections: sections.flatMap((line) => line.split(" ")),
  };
}

function oauthDraft(name: string, date: string, repository: RepositoryName): SpecDocument {
  const url = `https://datatracker.ietf.org/doc/html/${name}`;
  const origin = { repository, path: name.replace(/-\d+$/, ".md") };
  return {
    name,
    date,
    revisions: REVISIONS,
    files: [{ page: name, url, origin, format: "kramdown", path: `oauth/${name}.md` }],
  };
}

function extensionFile(repository: RepositoryName, path: string): DocumentFile {
  const { url, commit } = REPOSITORIES[repository];
  const isSchema = path.endsWith(".json");
  return {
    page: `ext-${repository}${isSchema ? "-schema" : ""}`,
    format: isSchema ? "json-schema" : "markdown",
    path: `extensions/${repository}${path.slice(path.lastIndexOf("/"))}`,
    url: `${url}/blob/${commit}/${path}`,
    origin: { repository, path },
  };
}

export const DOCUMENTS: readonly SpecDocument[] = [
  httpRfc(
    9110,
    "June 2022",
    "2.2 5.1 5.2 5.3 5.5 5.6.1.2 5.6.3 5.6.6 6.1 6.4 7.6.1 7.7 8.3 8.3.1 8.3.2 8.4 8.6 9.2.2",
    "10.1.1 10.1.5 10.2.3 11.1 11.2 11.6.1 12.4.2 12.5.1 12.5.3",
    "15 15.4 15.4.8 15.5 15.5.2 15.5.6 15.6 15.6.1",
  ),
  httpRfc(6585, "April 2012", "4"),
  rfc(6749, "October 2012"),
  rfc(6750, "October 2012"),
  rfc(7591, "July 2015"),
  rfc(7636, "September 2015"),
  rfc(8252, "October 2017"),
  rfc(8414, "June 2018"),
  rfc(8707, "February 2020"),
  rfc(9728, "April 2025"),
  oauthDraft("draft-ietf-oauth-v2-1-13", "May 2025", "oauth"),
  oauthDraft("draft-ietf-oauth-client-id-metadata-document-00", "October 2025", "client-metadata"),
  {
    name: "MCP Tasks extension",
    date: "draft for 2026-07-28",
    revisions: MODERN,
    extension: {
      id: TASKS,
      resultTypes: ["task"],
      declaredBy: ["client", "server"],
    },
    files: [
      extensionFile("tasks", "specification/draft/tasks.md"),
      extensionFile("tasks", "schema/draft/schema.json"),
    ],
  },
  {
    name: "MCP Apps extension",
    date: "2026-01-26",
    revisions: REVISIONS,
    extension: { id: "io.modelcontextprotocol/ui", declaredBy: ["client"] },
    files: [extensionFile("apps", "specification/2026-01-26/apps.mdx")],
  },
];

/** The files of those documents, by page. Any other page belongs to a core revision. */
export const DOCUMENT_PAGES: ReadonlyMap<string, DocumentFile & { document: SpecDocument }> =
  new Map(
    DOCUMENTS.flatMap((document) =>
      document.files.map((file) => [file.page, { ...file, document }] as const),
    ),
  );
