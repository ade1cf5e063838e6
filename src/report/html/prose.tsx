import { printable } from "../../printable.ts";

/** A sentence in which backticks mark code. The viewer's browser code uses it too. */
export function Prose({ text }: { text: string }) {
  const parts = printable(text).split(/`([^`]+)`/);
  return <>{parts.map((part, index) => (index % 2 === 1 ? <code>{part}</code> : part))}</>;
}
