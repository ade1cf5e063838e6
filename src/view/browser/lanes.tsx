/** The whole capture at a glance: a lane for each session, with its exchanges placed in time. */
import { useMemo } from "preact/hooks";
import { durationText, groupBy } from "../../report/words.ts";
import { hasFailed, type TimelineEntry } from "../model.ts";

export interface TimeSpan {
  from: number;
  length: number;
}

const SLOTS = 160;
const MOST_LANES = 5;

/** In each slot of time, the first exchange that failed, or else the first. */
function lanesOf(entries: readonly TimelineEntry[], { from, length }: TimeSpan) {
  const sessions = groupBy(entries, ({ session }) => `session ${session}`);
  const lanes =
    sessions.size > MOST_LANES ? [[`${sessions.size} sessions`, entries] as const] : [...sessions];
  return lanes.map(([name, own]) => {
    const slots = new Map<number, TimelineEntry>();
    for (const entry of own) {
      const slot = Math.min(SLOTS - 1, Math.floor(((entry.at - from) / length) * SLOTS));
      const known = slots.get(slot);
      if (!known || (hasFailed(entry) && !hasFailed(known))) slots.set(slot, entry);
    }
    return { name, slots: [...slots] };
  });
}

interface LanesProps {
  entries: readonly TimelineEntry[];
  span: TimeSpan;
  onChoose: (key: number | undefined) => void;
}

export function Lanes({ entries, span, onChoose }: LanesProps) {
  const lanes = useMemo(() => lanesOf(entries, span), [entries, span]);
  const chooseNearest = (slots: [number, TimelineEntry][], lane: Element, x: number) => {
    const { left, width } = lane.getBoundingClientRect();
    const distance = ([slot]: [number, TimelineEntry]) =>
      Math.abs(slot + 0.5 - ((x - left) / width) * SLOTS);
    onChoose(slots.toSorted((a, b) => distance(a) - distance(b))[0]?.[1].key);
  };
  return (
    <div class="lanes" aria-hidden="true">
      {lanes.map(({ name, slots }) => (
        <>
          <span>{name}</span>
          <svg
            viewBox={`0 0 ${SLOTS} 1`}
            preserveAspectRatio="none"
            onClick={({ currentTarget, clientX }) => chooseNearest(slots, currentTarget, clientX)}
          >
            {slots.map(([slot, entry]) => (
              <rect class={hasFailed(entry) ? "fail" : "pass"} x={slot} width="0.85" height="1" />
            ))}
          </svg>
        </>
      ))}
      <span />
      <div class="bar">
        <span>{durationText(span.from)}</span>
        <span>{durationText(span.from + span.length)}</span>
      </div>
    </div>
  );
}
