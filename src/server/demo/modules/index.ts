import type { Module } from "../switches.ts";

export const MODULES: readonly Module[] = [];
