/** Reading and editing over MCP, beside `@modelcontextprotocol/server-filesystem`. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { compare, report } from "./measure.js";
import { Cordon, McpServer } from "./programs.js";

const peer = "server-filesystem";

interface Edit {
  size: string;
  extension: string;
  bytes: number;
  aim?: number;
  rounds: number;
}

const TEXT: Edit = { size: "20 KB of text", extension: "txt", bytes: 20_000, rounds: 500 };
const EDITS: Edit[] = [
  TEXT,
  { size: "20 KB of C, with its syntax check", extension: "c", bytes: 20_000, rounds: 500 },
  { size: "6.5 MB", extension: "c", bytes: 6_500_000, aim: 0.25, rounds: 15 },
];

export async function benchFiles(scratch: string): Promise<void> {
  const root = join(scratch, "files");
  const home = join(scratch, "state");
  mkdirSync(root);
  const cordon = await McpServer.cordon(root, home);
  const server = await McpServer.filesystem(root);
  await cordon.rest();
  report("Memory of an idle MCP server", cordon.megabytes("VmRSS"), "MB", 90);

  await benchRead(root, cordon, server);
  const unflushed = await McpServer.cordon(root, home, [
    "--require",
    "./bench/without-flushes.cjs",
  ]);
  await benchEdit(root, unflushed, server, {
    ...TEXT,
    size: `${TEXT.size}, without flushes`,
    aim: 1,
  });
  unflushed.stop();
  for (const edit of EDITS) await benchEdit(root, cordon, server, edit);
  report("Peak memory in those reads and edits", cordon.megabytes(), "MB", 200);
  await benchPatch(root, cordon);
  report("Peak memory with that patch too", cordon.megabytes(), "MB");
  await benchRefusal(root, home);
  cordon.stop();
  server.stop();
}

async function benchRead(root: string, cordon: McpServer, server: McpServer): Promise<void> {
  const text = source(20_000);
  writeFileSync(join(root, "read.c"), text);
  await compare({
    work: "Read 20 KB",
    peer,
    aim: 1,
    rounds: 500,
    cordon: () => cordon.ok("read", { file_path: "read.c", line_count: 5000 }),
    other: () => server.ok("read_text_file", { path: join(root, "read.c") }),
    check(ours, theirs) {
      const numbered: string[] = ours.match(/(?<=^\d+\t).*\n/gm) ?? [];
      assert.equal(numbered.join(""), text);
      assert.equal(theirs, text);
    },
  });
}

async function benchEdit(
  root: string,
  cordon: McpServer,
  server: McpServer,
  edit: Edit,
): Promise<void> {
  const { size, extension, bytes, aim, rounds } = edit;
  const ours = join(root, `ours-${bytes}.${extension}`);
  const theirs = join(root, `theirs-${bytes}.${extension}`);
  const half = source(bytes / 2);
  for (const path of [ours, theirs]) writeFileSync(path, `${half}${mark(0)}\n${half}`);
  await compare({
    work: `Edit ${size}`,
    peer,
    aim,
    rounds,
    cordon: (round) =>
      cordon.ok("edit", {
        file_path: ours,
        old_string: mark(round),
        new_string: mark(round + 1),
      }),
    other: (round) =>
      server.ok("edit_file", {
        path: theirs,
        edits: [{ oldText: mark(round), newText: mark(round + 1) }],
      }),
  });
  assertSameBytes(ours, theirs);
}

async function benchPatch(root: string, cordon: McpServer): Promise<void> {
  const names = Array.from({ length: 100 }, (_, index) => `${index}.c`);
  const patch = (folder: string, round: number) => {
    const hunk = `@@ -1,2 +1,2 @@\n-${mark(round)}\n+${mark(round + 1)}\n \n`;
    const paths = names.map((name) => `${folder}/${name}`);
    return paths.map((path) => `--- a/${path}\n+++ b/${path}\n${hunk}`).join("");
  };
  const text = `${mark(0)}\n\n${source(20_000)}`;
  for (const folder of ["ours", "theirs"]) {
    mkdirSync(join(root, folder));
    for (const name of names) writeFileSync(join(root, folder, name), text);
  }
  // Git would take paths from the top of any repository that the scratch folder lies in.
  execFileSync("git", ["init", "--quiet"], { cwd: root });
  await compare({
    work: "Patch 100 files of 20 KB",
    peer: "git apply, then sync",
    aim: 3,
    rounds: 15,
    cordon: (round) => cordon.ok("patch", { patch: patch("ours", round) }),
    other: (round) => {
      execFileSync("git", ["apply"], { cwd: root, input: patch("theirs", round) });
      execFileSync("sync", names, { cwd: join(root, "theirs") });
    },
  });
  for (const name of names) assertSameBytes(join(root, "ours", name), join(root, "theirs", name));
}

async function benchRefusal(root: string, home: string): Promise<void> {
  writeFileSync(join(root, "huge.log"), "");
  truncateSync(join(root, "huge.log"), 2 ** 30);
  const cordon = new Cordon(root, home);
  const refusal = await cordon.call("read", { file_path: "huge.log" });
  assert.ok(!refusal.success && refusal.code === "too_large");
  report("Peak memory in refusing 1 GB", cordon.megabytes(), "MB", 200);
  cordon.stop();
}

function assertSameBytes(ours: string, theirs: string): void {
  assert.ok(readFileSync(ours).equals(readFileSync(theirs)), `${ours} and ${theirs} differ.`);
}

function mark(round: number): string {
  return `#define REVISION ${round}u`;
}

/** Gives text that looks like C. */
export function source(bytes: number): string {
  let text = "";
  for (let n = 0; text.length < bytes; n++) {
    text += `static int handle_${n}(struct device *dev, u32 flags)\n{\n\treturn write_register(dev, 0x${n.toString(16)}, flags);\n}\n\n`;
  }
  return text;
}
