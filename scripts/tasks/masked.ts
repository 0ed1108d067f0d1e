/**
 * `npm run masked -- DIR…`: prints each line that Cordon masks under those folders, unmasked, for a
 * person to judge.
 */

import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Cordon } from "../../bench/programs.js";
import { build } from "../build.js";

/** So much of each line is printed. */
const SHOWN_CHARS = 110;

await build("quick");
const home = mkdtempSync(join(tmpdir(), "cordon-"));
const options = ["--set", `limits.maxResultChars=${2 ** 30}`, "--set", "limits.searchSeconds=3600"];
for (const root of process.argv.slice(3).map((folder) => resolve(folder))) {
  const cordon = new Cordon(root, home, options);
  const everywhere = { include_ignored: true, case_sensitive: true, max_matches: 1e9 };
  const { total_matches } = await cordon.ok("grep", {
    ...everywhere,
    pattern: "",
    output: "count",
  });
  const { matches = [] } = await cordon.ok("grep", {
    ...everywhere,
    pattern: "⟦secret:[a-z-]+:[0-9a-f]+⟧",
  });
  console.log(`\n${root}: ${matches.length} of ${total_matches} lines`);
  for (const [index, { file_path, line, text }] of matches.entries()) {
    const [, before = "", kind] = /([^…]{0,40})⟦secret:([a-z-]+)/.exec(text) ?? [];
    // The first line of a key block stands for all of it.
    const previous = matches[index - 1];
    const followsPrevious = previous?.file_path === file_path && previous.line === line - 1;
    if (kind === "private-key" && followsPrevious) continue;
    const plain = readFileSync(join(root, file_path), "utf8").split("\n")[line - 1] ?? "";
    const start = Math.max(0, plain.indexOf(before));
    console.log(`${kind}\t${file_path}:${line}\t${plain.slice(start, start + SHOWN_CHARS).trim()}`);
  }
  cordon.stop();
}
rmSync(home, { recursive: true });
