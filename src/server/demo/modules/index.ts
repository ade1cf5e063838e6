import type { Module } from "../switches.ts";
import { oauth } from "./oauth.ts";
import { tasks } from "./tasks.ts";
import { throttle } from "./throttle.ts";

export const MODULES: readonly Module[] = [oauth, tasks, throttle];
