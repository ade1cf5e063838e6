/**
 * JetBrains files pass values on with scripts. We run no script, but read the one statement that
 * nearly all of them consist of: setting a variable from the answer, or to a constant.
 */
import type { Template } from "./http-file.ts";

const QUOTED = String.raw`(?:"([^"\\\n]*)"|'([^'\\\n]*)')`;
const SETTER = new RegExp(
  String.raw`(?:client\.global|request\.variables)\.set\(\s*${QUOTED}\s*,([^;\n]*)\)[ \t]*;?`,
  "g",
);
const FROM_HEADER = new RegExp(String.raw`^response\.headers\.valueOf\(\s*${QUOTED}\s*\)$`);
const FROM_BODY = /^response\.body((?:\.[\w$]+|\[(?:\d+|"[^"]*"|'[^']*')\])+)$/;
const CONSTANT = new RegExp(`^${QUOTED}$`);

export interface ScriptReading {
  sets: { name: string; value: Template }[];
  /** It does more than we can read. */
  unread: boolean;
}

/** `step` is the name of the request that the script belongs to. */
export function readScript(script: string, step: string, line: number): ScriptReading {
  const sets: ScriptReading["sets"] = [];
  const rest = script.replace(SETTER, (statement, double?: string, single?: string, ...more) => {
    const value = valueOf(String(more[0]).trim(), step, line);
    if (value) sets.push({ name: double ?? single ?? "", value });
    return value ? "" : statement;
  });
  return { sets, unread: rest.replace(/^\s*(\/\/|client\.log\().*$/gm, "").trim() !== "" };
}

function valueOf(code: string, step: string, line: number): Template | undefined {
  const header = FROM_HEADER.exec(code);
  if (header) return [{ expression: `${step}.response.headers.${header[1] ?? header[2]}`, line }];
  const body = FROM_BODY.exec(code);
  if (body) return [{ expression: `${step}.response.body.$${body[1]}`, line }];
  const constant = CONSTANT.exec(code);
  return constant ? [constant[1] ?? constant[2] ?? ""] : undefined;
}
