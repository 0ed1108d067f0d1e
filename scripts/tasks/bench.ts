/** `npm run bench`: Cordon beside its peers, or with `-- NAME…` only those groups. */

import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { benchEditor } from "../../bench/editor.js";
import { benchFiles } from "../../bench/files.js";
import { benchGrowth } from "../../bench/growth.js";
import { benchLogs } from "../../bench/logs.js";
import { benchMasking } from "../../bench/masking.js";
import { heading } from "../../bench/measure.js";
import { benchOutlines } from "../../bench/outlines.js";
import { benchRun } from "../../bench/run.js";
import { benchSearch } from "../../bench/search.js";
import { benchStart } from "../../bench/start.js";
import { benchSymbols, benchWholeIndex } from "../../bench/symbols.js";
import { build } from "../build.js";
import { CACHE } from "../setup/cache.js";
import { Stop } from "../shell.js";

const GROUPS = {
  files: benchFiles,
  search: benchSearch,
  logs: benchLogs,
  start: benchStart,
  editor: benchEditor,
  symbols: benchSymbols,
  linux: benchWholeIndex,
  outlines: benchOutlines,
  growth: benchGrowth,
  masking: benchMasking,
  run: benchRun,
};

const wanted = process.argv.slice(3);
const unknown = wanted.find((name) => !(name in GROUPS));
if (unknown)
  throw new Stop(
    `There is no group "${unknown}". The groups are: ${Object.keys(GROUPS).join(", ")}.`,
  );
await build("release");
// The system's temporary folder may be in memory, where a flush costs nothing.
mkdirSync(CACHE, { recursive: true });
const scratch = mkdtempSync(join(CACHE, "bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

console.log(`\nMedians on ${cpus().length} × ${cpus()[0]?.model}, Node ${process.versions.node}`);
heading(["Work", "Cordon", "Peer", "Ratio", "Aim"]);
for (const [name, bench] of Object.entries(GROUPS)) {
  if (wanted.length === 0 || wanted.includes(name)) await bench(scratch);
}
