/** Findings, tools and sessions. Choosing one narrows the list to its exchanges. */
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { printable } from "../../printable.ts";
import { Prose } from "../../report/html/prose.tsx";
import { durationText, SIGNS } from "../../report/words.ts";
import type { Finding } from "../../results/findings.ts";
import type { Filter } from "../filter.ts";
import type { Overview } from "../model.ts";
import { toolRates } from "../tools.ts";
import type { FilterProps } from "./filters.tsx";

const MOST_LISTED = 100;

const time = (ms: number | undefined) => (ms === undefined ? "–" : durationText(ms));

function Tools({ entries, onFilter, untimed }: FilterProps & { untimed: boolean }) {
  const rates = useMemo(() => toolRates(entries), [entries]);
  if (rates.length === 0) return null;
  return (
    <>
      <h2>Tools</h2>
      <div class="scroll">
        <table>
          <thead>
            <tr>
              {["Tool", "Calls", "Failed", "Median", "95%"].map((name) => (
                <th scope="col">{name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rates.slice(0, MOST_LISTED).map(({ tool, calls, failed, median, p95 }) => (
              <tr>
                <th scope="row">
                  <button class="cut" title={printable(tool)} onClick={() => onFilter({ tool })}>
                    {printable(tool)}
                  </button>
                </th>
                <td>{calls}</td>
                <td>
                  {failed === 0 ? (
                    "0%"
                  ) : (
                    <button
                      class="fail"
                      title={`${failed} of ${calls}`}
                      onClick={() => onFilter({ tool, status: "failed" })}
                    >
                      {`${Number(((100 * failed) / calls).toPrecision(2))}%`}
                    </button>
                  )}
                </td>
                <td>{time(untimed ? undefined : median)}</td>
                <td>{time(untimed ? undefined : p95)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </>
  );
}

function Pattern({ finding: { message, errors = [], pointsAt } }: { finding: Finding }) {
  return (
    <>
      <b>{printable(message)}</b>
      {errors.map(({ text }) => (
        <span class="said">{`“${printable(text)}”`}</span>
      ))}
      {pointsAt && <span class="soft">{`Points at: ${printable(pointsAt)}.`}</span>}
    </>
  );
}

export function Sidebar({ overview, ...props }: FilterProps & { overview: Overview }) {
  const { findings, rules, sessions, notes, untimed } = overview;
  const pick = (filter: Filter, tone: string, children: ComponentChildren) => {
    const pressed = JSON.stringify(filter) === JSON.stringify(props.filter);
    return (
      <button
        class={`pick ${tone}`}
        aria-pressed={pressed}
        onClick={() => props.onFilter(pressed ? {} : filter)}
      >
        {children}
      </button>
    );
  };
  const ruleButtons = (grave: boolean) =>
    rules
      .filter(({ verdict }) => (verdict === "fail") === grave)
      .map(({ check, verdict, headline, party, sdk }) =>
        pick(
          { check },
          verdict,
          <>
            <span>
              <span class="toned">{SIGNS[verdict]}</span> <Prose text={headline} />
            </span>
            <span class="soft small">{`${sdk ? "from the SDK" : party} · ${check}`}</span>
          </>,
        ),
      );
  return (
    <aside aria-label="Findings, tools and sessions">
      <h2>Findings</h2>
      <div class="stack tight">
        {findings.length + rules.length === 0 && <p class="soft">No rule was seen broken.</p>}
        {ruleButtons(true)}
        {findings.map((finding) =>
          pick({ numbers: finding.exchanges }, "fail", <Pattern finding={finding} />),
        )}
        {ruleButtons(false)}
      </div>
      <Tools {...props} untimed={untimed} />
      <h2>Sessions</h2>
      <div class="stack tight">
        {sessions.slice(0, MOST_LISTED).map(({ id, client, server, transport, revision }) =>
          pick(
            { session: id },
            "",
            <>
              <span>{printable(`${id}. ${client ?? "A client"} → ${server ?? "a server"}`)}</span>
              <span class="soft small">
                {printable([transport, revision].filter(Boolean).join(" · "))}
              </span>
            </>,
          ),
        )}
        {sessions.length > MOST_LISTED && (
          <p class="soft">{`${sessions.length - MOST_LISTED} more`}</p>
        )}
      </div>
      {notes.length > 0 && <h2>Notes</h2>}
      <div class="stack tight soft small">
        {notes.map((note) => (
          <p>
            <Prose text={note} />
          </p>
        ))}
      </div>
      <h2>Keys</h2>
      <p class="soft small">
        ↑ ↓ choose · n next failure · / search · b bytes or tree · c compare · Esc close
      </p>
    </aside>
  );
}
