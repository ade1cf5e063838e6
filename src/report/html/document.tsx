/** The frame of a page: one file that loads nothing, and pieces that every page uses. */
import { createHash } from "node:crypto";
import type { ComponentChildren } from "preact";
import { render } from "preact-render-to-string";
import { SIGNS, type Standing } from "../outline.ts";
import { printable, printableLines } from "../../printable.ts";
import { Prose } from "./prose.tsx";
import { SCRIPT } from "./script.ts";
import { STYLE } from "./style.ts";

const hashOf = (text: string) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

export interface PageParts {
  title: string;
  style: string;
  script: string;
  /** The script may make requests to the page's own origin. */
  connects?: boolean;
}

export function pageOf(parts: PageParts, body: ComponentChildren): string {
  const { title, style, script, connects } = parts;
  // Escaping already keeps a peer's text inert. The policy is a second wall behind it.
  const policy = `default-src 'none'; style-src ${hashOf(style)}; script-src ${hashOf(script)}; base-uri 'none'; form-action 'none'${connects ? "; connect-src 'self'" : ""}`;
  const page = (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content={policy} />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta name="referrer" content="no-referrer" />
        <title>{printable(title)}</title>
        <style dangerouslySetInnerHTML={{ __html: style }} />
      </head>
      <body>
        {body}
        <script dangerouslySetInnerHTML={{ __html: script }} />
      </body>
    </html>
  );
  return `<!doctype html>\n${render(page)}\n`;
}

/** The page of a report or a matrix. */
export function documentOf(title: string, maker: string, body: ComponentChildren): string {
  return pageOf(
    { title, style: STYLE, script: SCRIPT },
    <>
      <div class="bar soft small">
        {printable(maker)}
        <button type="button" data-action="theme" data-scripted hidden>
          Light or dark
        </button>
      </div>
      {body}
    </>,
  );
}

/** A sign and a word, so that colour is never the only cue. */
export function Badge({ standing, text = standing }: { standing: Standing; text?: string }) {
  return (
    <span class={`toned ${standing}`}>
      <span aria-hidden="true">{SIGNS[standing]} </span>
      {printable(text)}
    </span>
  );
}

export function Facts({ facts }: { facts: readonly (readonly [string, string | undefined])[] }) {
  return (
    <dl>
      {facts.flatMap(([label, text]) =>
        text
          ? [
              <dt>{label}</dt>,
              <dd>
                <Prose text={text} />
              </dd>,
            ]
          : [],
      )}
    </dl>
  );
}

export function Copyable({ label, text }: { label: string; text: string | undefined }) {
  if (!text?.trim()) return null;
  return (
    <div class="copyable stack tight">
      <div class="bar">
        <h3>{label}</h3>
        <button type="button" data-action="copy" data-scripted hidden>
          Copy
        </button>
      </div>
      <pre tabindex={0}>{printableLines(text.trimEnd())}</pre>
    </div>
  );
}

export function Section({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <section>
      <h2>{title}</h2>
      <div class="stack">{children}</div>
    </section>
  );
}

interface TableProps {
  label: string;
  kind?: string;
  head: readonly ComponentChildren[];
  children: ComponentChildren;
}

export function Table({ label, kind, head, children }: TableProps) {
  return (
    <div class="scroll" tabindex={0} role="region" aria-label={label}>
      <table class={kind}>
        <thead>
          <tr>
            {head.map((cell) => (
              <th scope="col">{cell}</th>
            ))}
          </tr>
        </thead>
        {children}
      </table>
    </div>
  );
}
