import { printable } from "../../printable.ts";
import type { HostTable } from "../../results/hosts.ts";
import {
  CONTEXT_TITLE,
  contextRows,
  contextText,
  hostRows,
  HOSTS_LEGEND,
  HOSTS_TITLE,
} from "../host-table.ts";
import { Section, Table } from "./document.tsx";

function Part(props: { title: string; head: string[]; rows: string[][]; remark: string }) {
  return (
    <Section title={props.title}>
      <Table label={props.title} head={props.head.map((name) => printable(name))}>
        <tbody>
          {props.rows.map(([label = "", ...cells]) => (
            <tr>
              <th scope="row">{printable(label)}</th>
              {cells.map((cell) => (
                <td>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </Table>
      <p class="soft small">{printable(props.remark)}</p>
    </Section>
  );
}

export function Hosts({ table }: { table: HostTable }) {
  const head = ["Loss", ...table.columns.map(({ name }) => name)];
  return (
    <>
      <Part title={HOSTS_TITLE} head={head} rows={hostRows(table, true)} remark={HOSTS_LEGEND} />
      <Part
        title={CONTEXT_TITLE}
        head={["Tool", "Tokens"]}
        rows={contextRows(table)}
        remark={contextText(table)}
      />
    </>
  );
}
