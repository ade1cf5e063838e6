/** A message as a JSON tree, or as text if it is no JSON. */
import { useMemo, useState } from "preact/hooks";
import { printable, printableLines } from "../../printable.ts";
import { plural } from "../../report/words.ts";

const OPEN_DEPTH = 4;
const MEMBERS_AT_ONCE = 100;
const CHARACTERS_AT_ONCE = 20_000;

/** A number as it was written, since parsing would round a long id. */
class Written {
  constructor(readonly text: string) {}
}

function parsed(text: string | undefined): unknown {
  const keep = (_: string, value: unknown, context?: { source?: string }) =>
    typeof value === "number" ? new Written(context?.source ?? String(value)) : value;
  try {
    return text === undefined ? undefined : JSON.parse(text, keep);
  } catch {
    return undefined;
  }
}

const isBranch = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !(value instanceof Written);
const leafText = (value: unknown) =>
  value instanceof Written ? value.text : JSON.stringify(value);

export function LongText({ text }: { text: string }) {
  const [limit, setLimit] = useState(CHARACTERS_AT_ONCE);
  return (
    <>
      {printableLines(text.slice(0, limit).replaceAll("\r\n", "\n"))}
      {text.length > limit && (
        <button onClick={() => setLimit(limit * 10)}>
          {plural(text.length - limit, "more character")}
        </button>
      )}
    </>
  );
}

interface BranchProps {
  name?: string;
  value: unknown;
  /** What stands in the same place of the message that it is compared with. */
  other?: { value: unknown };
  depth: number;
}

function Member({ name, value, other, depth }: BranchProps) {
  const members = isBranch(value) ? Object.entries(value) : [];
  const [open, setOpen] = useState(depth < 2 || (depth < OPEN_DEPTH && members.length <= 12));
  const [limit, setLimit] = useState(MEMBERS_AT_ONCE);
  const label = name !== undefined && <span class="soft">{`${printable(name)}: `}</span>;
  if (members.length === 0) {
    const text = <LongText text={leafText(value)} />;
    const differs = other && leafText(other.value) !== leafText(value);
    return (
      <div>
        {label}
        {differs ? (
          <mark>{text}</mark>
        ) : (
          <span class={typeof value === "string" ? "string" : "scalar"}>{text}</span>
        )}
      </div>
    );
  }
  const otherAt = (key: string) =>
    other && {
      value:
        isBranch(other.value) && Object.hasOwn(other.value, key) ? other.value[key] : undefined,
    };
  const inner = open && (
    <div>
      {members.slice(0, limit).map(([key, member]) => (
        <Member key={key} name={key} value={member} other={otherAt(key)} depth={depth + 1} />
      ))}
      {members.length > limit && (
        <button onClick={() => setLimit(limit * 10)}>{`${members.length - limit} more`}</button>
      )}
    </div>
  );
  if (depth === 0) return inner;
  return (
    <details open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        {label}
        <span class="soft">{Array.isArray(value) ? `[${members.length}]` : open ? "" : "{…}"}</span>
      </summary>
      {inner}
    </details>
  );
}

/** Values that differ from those in `other` are marked. */
export function Tree({ text, other }: { text: string; other?: string }) {
  const [value, otherValue] = useMemo(() => [parsed(text), parsed(other)], [text, other]);
  if (!isBranch(value))
    return (
      <pre tabindex={0}>
        <LongText text={text} />
      </pre>
    );
  return (
    <div class="tree">
      <Member
        value={value}
        other={otherValue === undefined ? undefined : { value: otherValue }}
        depth={0}
      />
    </div>
  );
}
