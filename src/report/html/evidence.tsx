/** The exchange behind a result: its sequence, and its bytes beside those of the control. */
import type { Exchange } from "../../capture/exchange.ts";
import type { Evidence } from "../../results/result.ts";
import { captionsOf, clipped, excerptOf, isMarked, type ExcerptLine } from "../excerpt.ts";
import { durationText } from "../outline.ts";
import { printable } from "../../printable.ts";

const LINE_LIMIT = 3000;
const MOST_LINES = 60;
const MOST_STEPS = 10;

function Bytes({ lines }: { lines: ExcerptLine[] }) {
  const shown = lines.filter((line, index) => index < MOST_LINES || isMarked(line));
  return (
    <pre tabindex={0}>
      {shown.map((line) => (
        <span class={line.part}>
          {clipped(line, LINE_LIMIT).spans.map(({ text, marked }) =>
            marked ? <mark>{text}</mark> : text,
          )}
          {"\n"}
        </span>
      ))}
      {shown.length < lines.length && (
        <span class="remark">{lines.length - shown.length} more lines</span>
      )}
    </pre>
  );
}

function Arrow(props: {
  way: "sent" | "received";
  text: string;
  deciding: boolean;
  lines: ExcerptLine[];
}) {
  const marks = props.lines.flatMap(({ spans }) => spans.filter(({ marked }) => marked));
  return (
    <li class={`${props.way} ${props.deciding ? "deciding" : ""}`}>
      <code>
        {props.text}
        {marks
          .slice(0, 2)
          .map(({ text }) => [
            " ",
            <mark>{text.length > 60 ? `${text.slice(0, 59)}…` : text}</mark>,
          ])}
      </code>
    </li>
  );
}

function Step({ exchange, marks }: { exchange: Exchange; marks?: readonly string[] }) {
  const { sent, received } = captionsOf(exchange);
  const deciding = marks !== undefined;
  const excerpt = excerptOf(exchange, marks);
  const open = exchange.transport === "http" && exchange.keptOpen ? ", stays open" : "";
  const beyondStatus = excerpt.received.filter(({ part }) => part !== "start");
  return (
    <>
      {exchange.pauseMs ? (
        <li class="remark small">waits {durationText(exchange.pauseMs)}</li>
      ) : null}
      <Arrow way="sent" text={sent} deciding={deciding} lines={excerpt.sent} />
      {received && (
        <Arrow way="received" text={received + open} deciding={deciding} lines={beyondStatus} />
      )}
      {!received && deciding && <li class="deciding small">no answer</li>}
    </>
  );
}

function Sequence({ steps, marks }: { steps: readonly Exchange[]; marks: readonly string[] }) {
  const shown = steps.slice(-MOST_STEPS);
  return (
    <div class="sequence" role="group" aria-label="The exchange, step by step">
      <div class="bar">
        <span>client</span>
        <span>server</span>
      </div>
      <ol>
        {shown.length < steps.length && (
          <li class="remark small">{steps.length - shown.length} earlier steps</li>
        )}
        {shown.map((exchange, index) => (
          <Step exchange={exchange} marks={index === shown.length - 1 ? marks : undefined} />
        ))}
      </ol>
    </div>
  );
}

interface SideProps {
  title: string;
  contrast?: string;
  steps?: readonly Exchange[];
  marks?: readonly string[];
  tone?: string;
}

function Side({ title, contrast, steps = [], marks = [], tone = "" }: SideProps) {
  const last = steps.at(-1);
  if (!last && !contrast) return null;
  const excerpt = last && excerptOf(last, marks);
  return (
    <div class={`side stack tight ${tone}`}>
      <h3>{title}</h3>
      {contrast && <code>{printable(contrast.replaceAll("`", ""))}</code>}
      {excerpt && (
        <>
          <Sequence steps={steps} marks={marks} />
          <span class="soft small">Sent</span>
          <Bytes lines={excerpt.sent} />
          <span class="soft small">Received</span>
          <Bytes lines={excerpt.received} />
        </>
      )}
    </div>
  );
}

export function Exchanges({ evidence, faulty }: { evidence: Evidence; faulty: boolean }) {
  const { trial, control, contrast, marks } = evidence;
  if (!trial?.length && !contrast) return null;
  return (
    <div class="pair">
      <Side
        title={faulty ? "Control: this works" : "Control"}
        tone="pass"
        contrast={contrast?.works}
        steps={control}
      />
      <Side
        title={faulty ? "Trial: this shows it" : "Trial"}
        contrast={contrast?.fails}
        steps={trial}
        marks={marks}
      />
    </div>
  );
}
