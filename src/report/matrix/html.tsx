import { NAME, VERSION } from "../../version.ts";
import { Badge, documentOf, Section, Table } from "../html/document.tsx";
import { printable } from "../../printable.ts";
import type { Cell, Matrix, Pair, Subject } from "./format.ts";
import {
  BRIEF,
  cellText,
  remarkOn,
  LEGEND,
  OUTLOOKS,
  pairText,
  pairTitle,
  provenanceOf,
  tablesOf,
  toneOf,
  wireOf,
} from "./wording.ts";

function Heading({ subject }: { subject: Subject }) {
  const { key, name, sdk, problem } = subject;
  const lines = [
    wireOf(subject),
    sdk,
    provenanceOf(subject),
    problem && `No full verdict: ${problem}`,
  ];
  return (
    <>
      {printable(`${key} · ${name}`)}
      {lines.map((line) => line && <span class="soft small">{printable(line)}</span>)}
    </>
  );
}

function Value({ cell }: { cell: Cell }) {
  const { value, date, method, conditions, message = "" } = cell;
  const about = [remarkOn(cell), value !== "not tested" && date].filter(Boolean).join(" · ");
  const tone = toneOf(cell);
  return (
    <td
      class={value === "no" || value === "mixed" ? `filled ${tone}` : undefined}
      title={printable(`${message} (${[method, date, ...conditions].join("; ")})`.trim())}
    >
      <Badge standing={tone} text={cellText(cell)} />
      <span class="soft small">{printable(about)}</span>
    </td>
  );
}

function Outlook({ matrix, pair }: { matrix: Matrix; pair: Pair }) {
  return (
    <div class="card stack tight">
      <strong>{printable(pairTitle(matrix, pair))}</strong>
      {pairText(pair) && <p class="soft">{pairText(pair)}</p>}
      {pair.troubles.map(({ outlook, message, checks }) => (
        <p>
          <Badge standing={OUTLOOKS[outlook]} text={outlook} /> {printable(message)}{" "}
          <code class="soft">{printable(checks.join(", "))}</code>
        </p>
      ))}
    </div>
  );
}

export function matrixToHtml(matrix: Matrix, { all = false } = {}): string {
  const title = "What each program really does";
  return documentOf(
    title,
    `${NAME} ${VERSION} · matrix`,
    <main>
      <h1>{title}</h1>
      <p class="soft">{all ? LEGEND : `${LEGEND} ${BRIEF}`}</p>
      {tablesOf(matrix).map(({ title, subjects, rows, shared }) => (
        <Section title={title}>
          {shared.length > 0 && <p>{printable(shared.join(" "))}</p>}
          <Table
            label={title}
            kind="matrix"
            head={["Does it?", ...subjects.map((subject) => <Heading subject={subject} />)]}
          >
            <tbody>
              {rows.map(({ label, check, cells }) => (
                <tr>
                  <th scope="row">
                    {printable(label)}
                    <span class="soft small">{printable(check)}</span>
                  </th>
                  {cells.map((cell) => (
                    <Value cell={cell} />
                  ))}
                </tr>
              ))}
            </tbody>
          </Table>
        </Section>
      ))}
      {matrix.pairs.length > 0 && (
        <Section title="Pairs">
          {matrix.pairs.map((pair) => (
            <Outlook matrix={matrix} pair={pair} />
          ))}
        </Section>
      )}
    </main>,
  );
}
