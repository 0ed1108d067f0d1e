/** Reading and editing over MCP, beside `@modelcontextprotocol/server-filesystem`. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { compare, report } from "./measure.js";
import { Cordon, McpServer } from "./programs.js";

const peer = "server-filesystem";

export async function benchFiles(scratch: string): Promise<void> {
  const [root, home] = [join(scratch, "files"), join(scratch, "state")];
  mkdirSync(root);
  const [cordon, server] = [await McpServer.cordon(root, home), await McpServer.filesystem(root)];
  await cordon.rest();
  report("Memory of an idle MCP server", cordon.megabytes("VmRSS"), "MB", 80);

  const text = source(20_000);
  writeFileSync(join(root, "read.c"), text);
  await compare({
    work: "Read 20 KB",
    peer,
    aim: 1,
    rounds: 500,
    cordon: () => cordon.ok("read", { file_path: "read.c", line_count: 5000 }),
    other: () => server.ok("read_text_file", { path: join(root, "read.c") }),
    alike: (ours, theirs) => [
      [ours.content, theirs.content],
      [text, text],
    ],
  });

  for (const [size, extension, bytes, aim, rounds] of [
    ["20 KB of text", "txt", 20_000, 1, 500],
    ["20 KB of C, with its syntax check", "c", 20_000, 1, 500],
    ["6.5 MB", "c", 6_500_000, 0.25, 15],
  ] as const) {
    const [ours, theirs] = [join(root, `ours-${bytes}.${extension}`), join(root, `theirs-${bytes}.${extension}`)];
    for (const path of [ours, theirs]) writeFileSync(path, `${source(bytes / 2)}${mark(0)}\n${source(bytes / 2)}`);
    await compare({
      work: `Edit ${size}`,
      peer,
      aim,
      rounds,
      cordon: (round) => cordon.ok("edit", { file_path: ours, old_string: mark(round), new_string: mark(round + 1) }),
      other: (round) =>
        server.ok("edit_file", { path: theirs, edits: [{ oldText: mark(round), newText: mark(round + 1) }] }),
    });
    assert.ok(readFileSync(ours).equals(readFileSync(theirs)), "The two edits differ.");
  }
  report("Peak memory in those reads and edits", cordon.megabytes(), "MB", 200);
  await benchPatch(root, cordon);
  report("Peak memory with that patch too", cordon.megabytes(), "MB");

  writeFileSync(join(root, "huge.log"), "");
  truncateSync(join(root, "huge.log"), 2 ** 30);
  const fresh = new Cordon(root, home);
  const refusal = await fresh.call("read", { file_path: "huge.log" });
  assert.ok(!refusal.success && refusal.code === "too_large");
  report("Peak memory in refusing 1 GB", fresh.megabytes(), "MB", 200);
  for (const program of [cordon, fresh, server]) program.stop();
}

async function benchPatch(root: string, cordon: McpServer): Promise<void> {
  const names = Array.from({ length: 100 }, (_, index) => `${index}.c`);
  const patch = (folder: string, round: number) =>
    names
      .map(
        (name) =>
          `--- a/${folder}/${name}\n+++ b/${folder}/${name}\n@@ -1,2 +1,2 @@\n-${mark(round)}\n+${mark(round + 1)}\n \n`,
      )
      .join("");
  for (const folder of ["ours", "theirs"]) {
    mkdirSync(join(root, folder));
    for (const name of names) writeFileSync(join(root, folder, name), `${mark(0)}\n\n${source(20_000)}`);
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
  for (const name of names)
    assert.ok(readFileSync(join(root, "ours", name)).equals(readFileSync(join(root, "theirs", name))));
}

function mark(round: number): string {
  return `#define REVISION ${round}u`;
}

/** Text that looks like C. */
export function source(bytes: number): string {
  let text = "";
  for (let n = 0; text.length < bytes; n++) {
    text += `static int handle_${n}(struct device *dev, u32 flags)\n{\n\treturn write_register(dev, 0x${n.toString(16)}, flags);\n}\n\n`;
  }
  return text;
}
