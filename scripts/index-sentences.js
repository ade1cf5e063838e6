// Rewrites src/spec/sentence-index.json. Run it when the pinned documents or the extractor change.
import { writeFileSync } from "node:fs";
import { importSource, root, specDir } from "./source.js";

const { buildIndex } = await importSource("spec/text/indexing.ts");
const json = JSON.stringify(buildIndex(specDir), null, 1);
writeFileSync(`${root}src/spec/sentence-index.json`, `${json}\n`);
