/** One exchange in full. */
import { useRef, useState } from "preact/hooks";
import { printable, printableLines } from "../../printable.ts";
import { Prose } from "../../report/html/prose.tsx";
import { durationText, SIGNS } from "../../report/words.ts";
import { commandsFor } from "../commands.ts";
import {
  nameOf,
  standingOfEntry,
  wireText,
  type TimelineEntry,
  type MessageLine,
  type Overview,
} from "../model.ts";
import { LongText, Tree } from "./tree.tsx";

const LINES_AT_ONCE = 30;

function Command({ label, command }: { label: string; command: string }) {
  const source = useRef<HTMLPreElement>(null);
  const [state, setState] = useState("Copy");
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(source.current?.textContent ?? "");
      setState("Copied");
    } catch {
      if (source.current) getSelection()?.selectAllChildren(source.current);
      setState("Selected");
    }
  };
  return (
    <div class="stack tight">
      <div class="bar">
        <h3>{label}</h3>
        <button onClick={() => void copy()}>{state}</button>
      </div>
      <pre ref={source}>{printableLines(command)}</pre>
    </div>
  );
}

function Findings({
  entry: { breaches = [], number },
  overview,
}: Pick<DetailProps, "entry" | "overview">) {
  const patterns = overview.findings.filter(({ exchanges }) => exchanges?.includes(number ?? 0));
  return (
    <>
      {patterns.map(({ message, pointsAt }) => (
        <p class="note skip small">
          {printable(pointsAt ? `${message} Points at: ${pointsAt}.` : message)}
        </p>
      ))}
      {breaches.map(({ check, verdict, message }) => {
        const rule = overview.rules.find((one) => one.check === check);
        return (
          <details class={`note small ${verdict}`} open={verdict === "fail"}>
            <summary class="toned">
              <Prose text={`${SIGNS[verdict]} ${rule?.headline ?? check}`} />
            </summary>
            <div class="stack tight">
              <p>
                <Prose text={message} />
              </p>
              {rule?.fix && (
                <p>
                  <b>Fix: </b>
                  <Prose text={rule.fix} />
                </p>
              )}
              {rule?.sdk && (
                <p>
                  <Prose text={rule.sdk} />
                </p>
              )}
              {rule && (
                <a
                  href={rule.link}
                  target="_blank"
                  rel="noreferrer"
                >{`${rule.clause.document} (${rule.clause.level})`}</a>
              )}
            </div>
          </details>
        );
      })}
    </>
  );
}

/** Its messages, or else its bodies: a login step and a web page hold no JSON-RPC. */
function linesOf({ lines, sent, received, at, ms = 0 }: TimelineEntry): MessageLine[] {
  const body = (
    from: MessageLine["from"],
    text: string | undefined,
    when: number,
  ): MessageLine[] =>
    text && !lines.some((line) => line.from === from)
      ? [{ from, at: when, label: "body", text }]
      : [];
  return [...body("client", sent.body, at), ...lines, ...body("server", received.body, at + ms)];
}

function Messages({ entry, other, overview }: Pick<DetailProps, "entry" | "other" | "overview">) {
  const [limit, setLimit] = useState(LINES_AT_ONCE);
  const [lines, others] = [linesOf(entry), other && linesOf(other)];
  return (
    <>
      {lines.slice(0, limit).map(({ from, at, label, text }, index) => (
        <div class="stack tight">
          <div class="bar small">
            <b class="cut">{printable(`${from === "client" ? "→" : "←"} ${label}`)}</b>
            <span class="soft cut">{`from the ${from}${overview.untimed || at <= entry.at ? "" : ` after ${durationText(at - entry.at)}`}`}</span>
          </div>
          <Tree text={text} other={others?.[index]?.text} />
        </div>
      ))}
      {lines.length > limit && (
        <button
          onClick={() => setLimit(limit * 10)}
        >{`${lines.length - limit} more messages`}</button>
      )}
    </>
  );
}

function RawBytes({ entry }: { entry: TimelineEntry }) {
  const sides = { Sent: wireText(entry.sent), Received: wireText(entry.received) };
  return (
    <>
      {Object.entries(sides).map(([title, text]) => (
        <div>
          <h3>{title}</h3>
          {text ? (
            <pre tabindex={0}>
              <LongText text={text} />
            </pre>
          ) : (
            <p class="soft">Nothing was recorded.</p>
          )}
        </div>
      ))}
    </>
  );
}

interface DetailProps {
  entry: TimelineEntry;
  /** The exchange beside it. */
  other: TimelineEntry | undefined;
  overview: Overview;
  bytes: boolean;
  pinned: boolean;
  onBytes: (bytes: boolean) => void;
  onPin: () => void;
  onClose: () => void;
}

export function Detail({
  entry,
  other,
  overview,
  bytes,
  pinned,
  onBytes,
  onPin,
  onClose,
}: DetailProps) {
  const { number, outcome, error, session, at, ms } = entry;
  const times = overview.untimed
    ? []
    : [`at ${durationText(at)}`, ms !== undefined && `took ${durationText(ms)}`];
  const asBytes = bytes || linesOf(entry).length === 0;
  return (
    <article class="stack">
      <div>
        <div class="bar">
          <h2>
            {printable(
              `${number === undefined ? "" : `#${number} `}${nameOf(entry).slice(0, 200)}`,
            )}
          </h2>
          <button onClick={onClose}>Close</button>
        </div>
        <p class="soft small">
          <span class={`toned ${standingOfEntry({ ...entry, breaches: undefined })}`}>
            {printable(outcome)}
          </span>
          {["", `session ${session}`, ...times.filter(Boolean)].join(" · ")}
        </p>
      </div>
      <div class="buttons">
        <button aria-pressed={!asBytes} onClick={() => onBytes(false)}>
          JSON tree
        </button>
        <button aria-pressed={asBytes} onClick={() => onBytes(true)}>
          Bytes
        </button>
        <button aria-pressed={pinned} onClick={onPin}>
          Compare
        </button>
      </div>
      {pinned && !other && (
        <p class="soft small">Choose another exchange to see it beside this one.</p>
      )}
      {error && <p class="note fail said">{printable(error)}</p>}
      <Findings {...{ entry, overview }} />
      {asBytes ? <RawBytes entry={entry} /> : <Messages {...{ entry, other, overview }} />}
      {commandsFor(entry, overview).map(([label, command]) => (
        <Command {...{ label, command }} />
      ))}
    </article>
  );
}
