#!/usr/bin/env node
import module from "node:module";

// From version 22, Node can keep compiled code between runs.
module.enableCompileCache?.();
await import(process.argv[2] === "check" ? "../dist/check.js" : "../dist/cli.js");
