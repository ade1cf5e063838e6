import { useMemo } from "preact/hooks";
import { printable } from "../../printable.ts";
import type { Filter } from "../filter.ts";
import { STATUSES, toolOf, type TimelineEntry } from "../model.ts";

const MOST_CHOICES = 500;
const ALL = {
  method: "Any method",
  tool: "Any tool",
  status: "Any status",
  verdict: "Any verdict",
};

export interface FilterProps {
  entries: readonly TimelineEntry[];
  filter: Filter;
  onFilter: (filter: Filter) => void;
}

function choicesIn(entries: readonly TimelineEntry[]): Record<keyof typeof ALL, string[]> {
  const distinct = (values: (string | undefined)[]) =>
    [...new Set(values)]
      .filter((value) => value !== undefined)
      .sort()
      .slice(0, MOST_CHOICES);
  return {
    method: distinct(entries.map(({ method }) => method)),
    tool: distinct(entries.map(toolOf)),
    status: ["failed", ...STATUSES],
    verdict: ["fail", "warn", "advisory"],
  };
}

export function Filters({ entries, filter, onFilter }: FilterProps) {
  const choices = useMemo(() => choicesIn(entries), [entries]);
  return (
    <div class="filters" role="search">
      <input
        id="search"
        type="search"
        placeholder="Search"
        aria-label="Search the exchanges"
        value={filter.search ?? ""}
        onInput={({ currentTarget }) => onFilter({ ...filter, search: currentTarget.value })}
      />
      {(["method", "tool", "status", "verdict"] as const).map((name) => (
        <select
          aria-label={`Filter by ${name}`}
          value={filter[name] ?? ""}
          onChange={({ currentTarget }) =>
            onFilter({ ...filter, [name]: currentTarget.value || undefined })
          }
        >
          <option value="">{ALL[name]}</option>
          {choices[name].map((value) => (
            <option value={value}>{printable(value.slice(0, 80))}</option>
          ))}
        </select>
      ))}
    </div>
  );
}
