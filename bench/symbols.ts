/** The index of 10,000 files of the Linux tree. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFileSync, cpSync } from "node:fs";
import { join } from "node:path";
import { setUpLinuxTree, setUpRipgrep } from "../scripts/setup/peers.js";
import { compare, report, row, timed } from "./measure.js";
import { Cordon } from "./programs.js";

const FILES = 10_000;
const CHARS_PER_TOKEN = 4;
const NAMES = [
  "vfs_read",
  "tcp_sendmsg",
  "kmem_cache_create",
  "do_exit",
  "ext4_create",
  "schedule_timeout",
  "ip_rcv",
  "vmalloc_node",
];

export async function benchSymbols(scratch: string): Promise<void> {
  const tree = setUpLinuxTree();
  const ripgrep = setUpRipgrep();
  const root = join(scratch, "symbols");
  const home = join(scratch, "state");
  const rg = (cwd: string, ...args: string[]) =>
    execFileSync(ripgrep, ["--no-config", ...args], { cwd, encoding: "utf8", maxBuffer: 2 ** 28 });
  const sources = (folder: string) =>
    rg(tree, "--files", "--sort=path", "--max-filesize=500000", "-g*.[ch]", folder)
      .trim()
      .split("\n");
  const paths = ["kernel", "mm", "fs", "net", "lib", "include"].flatMap(sources);
  for (const path of paths.slice(0, FILES)) cpSync(join(tree, path), join(root, path));
  const cordon = new Cordon(root, home);
  const { time: build } = await timed(() => cordon.ok("index", {}));
  report(`Index ${FILES} files`, build / 1000, "s");
  await cordon.rest();

  const nameIn = (round: number) => NAMES[round % NAMES.length] ?? "";
  const find = async (query: string) => {
    const { symbols } = await cordon.ok("symbols", { query, kind: "function" });
    return symbols[0] ?? assert.fail(query);
  };
  const other = (round: number) => rg(root, "-nw", nameIn(round), ".");
  await compare({
    work: "Find a symbol",
    peer: "ripgrep",
    aim: 0.1,
    rounds: 40,
    cordon: async (round) => assert.equal((await find(nameIn(round))).name, nameIn(round)),
    other,
  });

  const addFunction = (round: number) =>
    appendFileSync(join(root, "mm/util.c"), `int added_${round}(void) { return 0; }\n`);
  await compare({
    work: "Find one, straight after an outside write of it",
    peer: "ripgrep",
    rounds: 15,
    async cordon(round) {
      addFunction(round);
      assert.equal((await find(`added_${round}`)).name, `added_${round}`);
    },
    other: () => other(0),
  });

  appendFileSync(join(root, "mm/new.c"), "int just_added(void) { return 0; }\n");
  const { time: update } = await timed(async () =>
    assert.equal((await find("just_added")).name, "just_added"),
  );
  row([
    "Find one in a new file",
    `${update.toFixed(0)} ms`,
    "the full build",
    `${((100 * update) / build).toFixed(1)}%`,
    `≤ 2%${update <= build / 50 ? "" : ", missed"}`,
  ]);
  report("Peak memory in indexing", cordon.megabytes(), "MB", 600);
  cordon.stop();
  compareTokens(root, home);
}

/** Compares how much a model is shown in reading four functions, with the index and without. */
function compareTokens(root: string, home: string): void {
  const shown = (tool: string, args: object) =>
    execFileSync(process.execPath, ["dist/cordon.js", "call", "--root", root, "--format", "text"], {
      input: JSON.stringify({ tool, args }),
      env: { ...process.env, CORDON_HOME: home },
      encoding: "utf8",
    });
  let ours = 0;
  let theirs = 0;
  for (const query of NAMES.slice(0, 4)) {
    const found = shown("symbols", { query, kind: "function" });
    const [, id, file_path, line] = /^((\S+)::\S+) (\d+)-/m.exec(found) ?? [];
    const source = shown("symbol", { ids: [id] });
    ours += found.length + source.length;
    const matches = shown("grep", { pattern: query, whole_word: true, case_sensitive: true });
    const lines = shown("read", { file_path, start_line: Number(line), line_count: 100 });
    theirs += matches.length + lines.length;
  }
  row([
    "Tokens to read four functions",
    String(Math.round(ours / CHARS_PER_TOKEN)),
    `${Math.round(theirs / CHARS_PER_TOKEN)} (\`grep\`, then \`read\` of 100 lines)`,
    `${(ours / theirs).toFixed(2)}×`,
    "",
  ]);
}

/** Indexes the whole Linux tree, which takes several minutes. */
export async function benchWholeIndex(scratch: string): Promise<void> {
  const cordon = new Cordon(setUpLinuxTree(), join(scratch, "state"));
  for (const pattern of NAMES) await cordon.ok("grep", { pattern, output: "count" });
  const { time, result } = await timed(() => cordon.ok("index", {}));
  assert.equal((await cordon.ok("symbols", { query: "do_exit" })).symbols[0]?.name, "do_exit");
  report(`Index all ${result.files_indexed} source files of the Linux tree`, time / 1000, "s");
  report(
    "Peak memory with that index, and the tree's search filters",
    cordon.megabytes(),
    "MB",
    700,
  );
  cordon.stop();
}
