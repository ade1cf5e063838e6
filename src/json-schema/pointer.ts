import { at, type Json } from "../wire/json.ts";

export function stepsOf(pointer: string): string[] {
  return pointer
    .split("/")
    .slice(1)
    .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
}

export function isLocalPointer(reference: string): boolean {
  return reference === "#" || reference.startsWith("#/");
}

/** What a reference such as `#/$defs/Order` points at. */
export function resolveLocal(root: Json, reference: string): Json | undefined {
  if (!isLocalPointer(reference)) return undefined;
  try {
    return at(root, ...stepsOf(decodeURIComponent(reference)));
  } catch {
    return undefined;
  }
}
