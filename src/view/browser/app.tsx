import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { printable } from "../../printable.ts";
import { plural, SIGNS } from "../../report/words.ts";
import { matcher, type Filter } from "../filter.ts";
import { hasFailed, type TimelineEntry, type Overview } from "../model.ts";
import { Detail } from "./detail.tsx";
import { Filters } from "./filters.tsx";
import { Lanes } from "./lanes.tsx";
import { Rows } from "./rows.tsx";
import { Sidebar } from "./sidebar.tsx";

const CONNECTIONS = {
  none: "",
  live: "● Recording",
  ended: "The recording has ended",
  lost: "The recorder cannot be reached",
};
export type LiveState = keyof typeof CONNECTIONS;

const MOVES: Record<string, number> = {
  ArrowDown: 1,
  j: 1,
  ArrowUp: -1,
  k: -1,
  PageDown: 15,
  PageUp: -15,
  End: Infinity,
  Home: -Infinity,
};

function switchTheme(): void {
  const root = document.documentElement;
  root.dataset.theme = getComputedStyle(root).colorScheme === "dark" ? "light" : "dark";
}

interface AppProps {
  entries: TimelineEntry[];
  overview: Overview;
  connection: LiveState;
}

export function App({ entries, overview, connection }: AppProps) {
  const [filter, setFilter] = useState<Filter>({});
  const [chosenKey, choose] = useState<number>();
  const [pinnedKey, pin] = useState<number>();
  const [bytes, setBytes] = useState(false);
  const [summary, setSummary] = useState(false);
  const shown = useMemo(() => entries.filter(matcher(filter)), [entries, filter]);
  const failed = useMemo(() => entries.filter(hasFailed).length, [entries]);
  // These would mark every row alike, so rows show them only when the user asks for a rule.
  const asksForRule = filter.check !== undefined || filter.verdict !== undefined;
  const unmarked = overview.rules.flatMap(({ check, verdict, sdk }) =>
    sdk && verdict !== "fail" && !asksForRule ? check : [],
  );
  const span = useMemo(() => {
    const from = entries[0]?.at ?? 0;
    return {
      from,
      length: entries.reduce((most, { at, ms = 0 }) => Math.max(most, at + ms - from), 1),
    };
  }, [entries]);
  const [chosen, pinned] = [chosenKey, pinnedKey].map((key) =>
    key === undefined ? undefined : entries[key],
  );
  const open = [...new Set([pinned, chosen])].filter((entry) => entry !== undefined);

  const narrowTo = (next: Filter) => {
    setFilter(next);
    setSummary(false);
    choose(undefined);
  };
  const close = (entry: TimelineEntry | undefined) => {
    if (entry === pinned) pin(undefined);
    if (entry === chosen) choose(undefined);
  };

  // Without delay, so that each of several quick keys acts on what the one before it left.
  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      const { key } = event;
      const target = event.target as HTMLElement;
      const rows = document.getElementById("rows");
      if (event.ctrlKey || event.metaKey || event.altKey || target.tagName === "SELECT") return;
      const here = chosen ? shown.indexOf(chosen) : -1;
      // Elsewhere, the arrow keys scroll whatever has the focus.
      const move =
        key.length === 1 || target === rows || target === document.body ? MOVES[key] : undefined;
      if (target.tagName === "INPUT") {
        if (key !== "Enter" && key !== "ArrowDown") return;
        choose(shown[0]?.key);
        rows?.focus();
      } else if (move) choose(shown[Math.max(0, Math.min(shown.length - 1, here + move))]?.key);
      else if (key === "n")
        choose((shown.slice(here + 1).find(hasFailed) ?? shown.find(hasFailed) ?? chosen)?.key);
      else if (key === "/") document.getElementById("search")?.focus();
      else if (key === "b") setBytes(!bytes);
      else if (key === "c") pin(pinned ? undefined : chosenKey);
      else if (key === "Escape") close(pinned ?? chosen);
      else return;
      event.preventDefault();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  });

  const { tone, text } = overview.verdict;
  const counts = [
    plural(overview.messages, "message"),
    plural(overview.sessions.length, "session"),
  ];
  const layout = [
    open.length > 0 && "chosen",
    open.length > 1 && "comparing",
    summary && "summary",
  ];
  const isFiltered = Object.values(filter).some((value) => value !== undefined && value !== "");
  return (
    <>
      <header class="top">
        <h1 class={tone}>{`${SIGNS[tone]} ${text}`}</h1>
        {failed > 0 && (
          <button
            class="toned fail"
            aria-pressed={filter.status === "failed"}
            onClick={() => narrowTo(filter.status === "failed" ? {} : { status: "failed" })}
          >
            {plural(failed, "failed exchange")}
          </button>
        )}
        <p class="soft small cut" title={printable(overview.file)}>
          {printable([overview.file.split(/[\\/]/).at(-1), ...counts].join(" · "))}
        </p>
        {connection !== "none" && (
          <span role="status" class={`small toned ${connection === "live" ? "pass" : "skip"}`}>
            {CONNECTIONS[connection]}
          </span>
        )}
        <button class="for-narrow" aria-pressed={summary} onClick={() => setSummary(!summary)}>
          Findings and tools
        </button>
        <button onClick={switchTheme}>Light or dark</button>
      </header>
      <main class={["panes", ...layout].filter(Boolean).join(" ")}>
        <Sidebar {...{ entries, overview, filter }} onFilter={narrowTo} />
        <section class="middle" aria-label="Timeline">
          <Filters {...{ entries, filter }} onFilter={setFilter} />
          {!overview.untimed && <Lanes entries={shown} span={span} onChoose={choose} />}
          <div class="count bar soft small">
            <span role="status">{`${isFiltered ? `${shown.length} of ` : ""}${plural(entries.length, "exchange")}`}</span>
            {isFiltered && <button onClick={() => setFilter({})}>Show all</button>}
          </div>
          <Rows
            entries={shown}
            {...{ chosen, filter, unmarked }}
            span={overview.untimed ? undefined : span}
            follows={connection === "live"}
            onChoose={choose}
          />
        </section>
        {open.length > 0 && (
          <div class="details" tabindex={0} role="region" aria-label="Details">
            {open.map((entry) => (
              <Detail
                key={entry.key}
                {...{ entry, overview, bytes }}
                other={open.find((one) => one !== entry)}
                pinned={entry === pinned}
                onBytes={setBytes}
                onPin={() => {
                  pin(entry === pinned ? undefined : entry.key);
                }}
                onClose={() => close(entry)}
              />
            ))}
          </div>
        )}
      </main>
    </>
  );
}
