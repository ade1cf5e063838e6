export interface Visit {
  caller: "page" | "script";
  /** Whether the server checks `Origin` and `Host`. */
  checked: boolean;
  /** The headers as the server received them. */
  origin: string | null;
  host: string | null;
  status: number;
  /** What the caller could read of the tool's result. Null when it was kept out. */
  read: string | null;
}

export interface RebindingStage {
  /** The page to open, in a browser that follows `resolverRules`. */
  url: string;
  /** For Chromium's `--host-resolver-rules`: the page's name is loopback, and no other resolves. */
  resolverRules: string;
  /** Resolves once the page has tried both servers, and a script the one that checks. */
  visits(): Promise<Visit[]>;
  close(): Promise<void>;
}
