/** The list of exchanges. Only the rows in view exist, so its length costs nothing. */
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { printable } from "../../printable.ts";
import { durationText, SIGNS } from "../../report/words.ts";
import type { Filter } from "../filter.ts";
import { nameOf, standingOfEntry, type TimelineEntry } from "../model.ts";
import type { TimeSpan } from "./lanes.tsx";

const ROW_PX = 44;
const SPARE_ROWS = 8;

interface RowProps {
  entry: TimelineEntry;
  index: number;
  count: number;
  selected: boolean;
  /** The checks that it does not show. */
  unmarked: readonly string[];
  span: TimeSpan | undefined;
  onChoose: (key: number) => void;
}

function Row({ entry, index, count, selected, unmarked, span, onChoose }: RowProps) {
  const { key, number, preview, error, outcome, at, ms, kind } = entry;
  const breaches = entry.breaches?.filter(({ check }) => !unmarked.includes(check)) ?? [];
  const standing = standingOfEntry({ ...entry, breaches });
  const share = (part: number) => `${(99 * part) / (span?.length ?? 1)}%`;
  return (
    <div
      id={`row-${key}`}
      role="option"
      aria-selected={selected}
      aria-posinset={index + 1}
      aria-setsize={count}
      class={`row ${standing}`}
      style={{ top: `${index * ROW_PX}px`, height: `${ROW_PX}px` }}
      onClick={() => onChoose(key)}
    >
      <span class="soft small">{number}</span>
      <span class="toned" role="img" aria-label={standing}>
        {SIGNS[standing]}
      </span>
      <div>
        <div class="cut">
          <b>{printable(nameOf(entry).slice(0, 200))}</b>{" "}
          <span class="soft small">{printable(preview ?? "")}</span>
        </div>
        <div class="cut small soft">
          {printable(outcome)}
          {error && <span class="said">{`: ${printable(error)}`}</span>}
          {breaches.map(({ check, verdict }) => (
            <span class={verdict === "fail" ? "said" : ""}>{` · ${SIGNS[verdict]} ${check}`}</span>
          ))}
        </div>
      </div>
      <span class="soft small">{span && ms !== undefined && durationText(ms)}</span>
      {span && (
        <div class={`span ${kind}`}>
          <i
            style={{
              left: share(at - span.from),
              width: share(ms ?? (kind === "stream" ? span.from + span.length - at : 0)),
            }}
          />
        </div>
      )}
    </div>
  );
}

interface RowsProps extends Pick<RowProps, "span" | "unmarked" | "onChoose"> {
  entries: readonly TimelineEntry[];
  chosen: TimelineEntry | undefined;
  filter: Filter;
  /** Keeps the newest row in view, until the user scrolls away or chooses one. */
  follows: boolean;
}

export function Rows({ entries, chosen, filter, follows, unmarked, span, onChoose }: RowsProps) {
  const box = useRef<HTMLDivElement>(null);
  const atEnd = useRef(true);
  const [top, setTop] = useState(0);
  const scrollTo = (px: number) => {
    box.current?.scrollTo(0, px);
    setTop(box.current?.scrollTop ?? 0);
  };
  useLayoutEffect(() => scrollTo(0), [filter]);
  useLayoutEffect(() => {
    if (follows && atEnd.current && !chosen) scrollTo(entries.length * ROW_PX);
  }, [entries.length]);
  useLayoutEffect(() => {
    const px = chosen ? entries.indexOf(chosen) * ROW_PX : -1;
    const { scrollTop = 0, clientHeight = 0 } = box.current ?? {};
    if (px >= 0) scrollTo(Math.max(Math.min(scrollTop, px), px + ROW_PX - clientHeight));
  }, [chosen?.key]);

  const first = Math.max(0, Math.floor(top / ROW_PX) - SPARE_ROWS);
  const rows = Math.ceil(Math.max(screen.height, innerHeight) / ROW_PX) + 2 * SPARE_ROWS;
  return (
    <div
      id="rows"
      class="rows"
      ref={box}
      role="listbox"
      aria-label="Exchanges"
      tabindex={0}
      aria-activedescendant={chosen && `row-${chosen.key}`}
      onScroll={({ currentTarget: { scrollTop, clientHeight, scrollHeight } }) => {
        atEnd.current = scrollTop + clientHeight > scrollHeight - ROW_PX;
        setTop(scrollTop);
      }}
    >
      {entries.length === 0 && <p class="empty soft">No exchange to show.</p>}
      <div style={{ height: `${entries.length * ROW_PX}px` }}>
        {entries.slice(first, first + rows).map((entry, offset) => (
          <Row
            key={entry.key}
            {...{ entry, unmarked, span, onChoose }}
            index={first + offset}
            count={entries.length}
            selected={entry === chosen}
          />
        ))}
      </div>
    </div>
  );
}
