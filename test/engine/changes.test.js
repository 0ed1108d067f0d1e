/** Changes to many files on real disk: beside git, under kills, and through the user's commands. */

import assert from "node:assert/strict";
import { once } from "node:events";
import * as fs from "node:fs";
import { test } from "node:test";
import fc from "fast-check";
import { git, Space } from "../support/space.js";

const line = fc.constantFrom(
  "a",
  "a",
  "b",
  "c",
  "",
  " ",
  "\t}",
  "-- a/x",
  "++ b/x",
  "@@ -1 +1 @@",
  "\\",
  "é",
  "*** End Patch",
);
const ended = fc
  .tuple(line, fc.constantFrom("\n", "\n", "\n", "\r\n"))
  .map((parts) => parts.join(""));
const text = fc
  .tuple(
    fc.constantFrom("", "", "", "\uFEFF"),
    fc.array(ended, { maxLength: 14 }),
    fc.constantFrom("", "", "end"),
  )
  .map((parts) => parts.flat().join(""));
const LONG = Array.from({ length: 30 }, (_, count) => `line ${count}\n`).join("");
const file = fc.record({
  text: fc.oneof(
    text,
    text.map((end) => LONG + end.replace("\uFEFF", "")),
  ),
  mode: fc.constantFrom(0o644, 0o644, 0o755),
});
const tree = fc.dictionary(
  fc.constantFrom("a", "b", "a/a", "a/b/c", "b/a b", 'd/é"', "x y "),
  file,
  { maxKeys: 4 },
);

function plant(space, files) {
  for (const name of fs.readdirSync(space.root)) fs.rmSync(space.path(name), { recursive: true });
  for (const [path, { text, mode }] of Object.entries(files)) {
    if (!Object.keys(files).some((other) => path.startsWith(`${other}/`)))
      fs.chmodSync(space.put(path, text), mode);
  }
  git(space.root, "--git-dir=../git", "--work-tree=.", "add", "--all");
  return [git(space.root, "--git-dir=../git", "write-tree").trim(), space.snapshot(space.root)];
}

test("a diff that git makes between two trees turns the first into the second, and undo turns it back", async (t) => {
  const space = new Space(t);
  git(space.base, "init", "--bare", "git");
  const agent = space.agent({
    settings: { "limits.writesPerMinute": 0, "limits.callsPerMinute": 0 },
  });
  const property = fc.asyncProperty(
    tree,
    tree,
    fc.constantFrom("-U3", "-U1", "-U0", "--no-renames", "-C"),
    async (first, second, option) => {
      const [[to, after], [from, before]] = [plant(space, second), plant(space, first)];
      fc.pre(from !== to);
      await agent.ok("patch", {
        patch: git(space.root, "--git-dir=../git", "diff", option, from, to),
      });
      assert.deepEqual(space.snapshot(space.root), after);
      await agent.ok("undo");
      assert.deepEqual(space.snapshot(space.root), before);
    },
  );
  await fc.assert(property, { seed: 7, numRuns: Number(process.env.RUNS ?? 200) });
});

test("a process that is killed in a change leaves all old or all new, and a log that verifies", async (t) => {
  const names = Array.from({ length: 25 }, (_, index) => `d${index % 3}/${index}.txt`);
  const space = new Space(t, {
    "0.txt": "x\n",
    ...Object.fromEntries(names.map((name) => [name, "0\n"])),
  });
  const advance = (from) => {
    const updates = names
      .map((name) => `*** Update File: ${name}\n-${from}\n+${from + 1}\n`)
      .join("");
    return {
      patch: `*** Begin Patch\n${updates}*** Delete File: ${from}.txt\n*** Add File: ${from + 1}.txt\n+x\n*** End Patch`,
    };
  };
  let [round, interrupted] = [0, 0];
  const delays = fc.sample(fc.noBias(fc.integer({ min: 0, max: 60 })), { seed: 7, numRuns: 200 });
  for (let kills = 0; kills < 15 || interrupted < 5; kills++) {
    assert.ok(kills < delays.length, "No kill came in the middle of a change.");
    const agent = space.process();
    await agent.ok("patch", advance(round++));
    const exited = once(agent.child, "exit");
    setTimeout(() => agent.child.kill("SIGKILL"), delays[kills]);
    while (await agent.call("patch", advance(round)).catch(() => null)) round++;
    await exited;
    interrupted += space.hasPendingChange();
    round = Number((await space.agent().ok("read", { file_path: names[0] })).content);
    const files = Object.entries(space.snapshot(space.root)).filter(([, entry]) =>
      entry.startsWith("10"),
    );
    assert.deepEqual(Object.fromEntries(files.map(([path, entry]) => [path, entry.slice(7)])), {
      [`${round}.txt`]: "x\n",
      ...Object.fromEntries(names.map((name) => [name, `${round}\n`])),
    });
    assert.equal((await space.engine().command('{"tool": "audit_verify"}')).result.success, true);
  }
});

const hasByteNames = { skip: process.platform !== "linux" };

test("undo renames a folder back, whatever the names in it", hasByteNames, async (t) => {
  const space = new Space(t, { "d/a.txt": "one\n" });
  fs.writeFileSync(Buffer.concat([Buffer.from(space.path("d/caf")), Buffer.from([0xe9])]), "x");
  const { ino } = fs.statSync(space.path("d"));
  const agent = space.agent();
  await agent.ok("move", { from: "d", to: "e" });
  await agent.ok("undo");
  assert.equal(fs.statSync(space.path("d")).ino, ino);
});

const hasModes = { skip: process.platform === "win32" };

test("a folder that undo has to make anew keeps its mode", hasModes, async (t) => {
  for (const file_path of ["d/new.txt", "e/new.txt"]) {
    const space = new Space(t, { "d/a.txt": "one\n" });
    fs.chmodSync(space.path("d"), 0o770);
    const agent = space.agent();
    const { change_id } = await agent.ok("move", { from: "d", to: "e" });
    await agent.ok("write", { file_path, content: "x" });
    assert.equal(space.cli(["undo", "--since", change_id]).status, 0);
    assert.equal(fs.statSync(space.path("d")).mode & 0o777, 0o770);
  }
});

test("the command line lists changes, undoes them without a grant, and reads the log", async (t) => {
  const space = new Space(t, { "a.txt": "one\n", "run.bin": Buffer.from([0, 255]) });
  fs.chmodSync(space.path("run.bin"), 0o751);
  const [agent, before] = [space.agent(), space.snapshot()];
  const { change_id } = await agent.ok("delete", { file_path: "run.bin" });
  await agent.ok("move", { from: "a.txt", to: "lib/b.txt" });
  await agent.ok("write", { file_path: "lib/b.txt", content: "two\n" });
  space.put("lib/b.txt", "mine\n");
  const conflict = space.cli(["undo"]);
  assert.deepEqual([conflict.status, /at line 1/.test(conflict.stderr)], [1, true]);
  space.put("lib/b.txt", "two\n");
  assert.equal(space.cli(["undo", "--since", change_id]).status, 0);
  assert.deepEqual(space.snapshot(), before);
  assert.match(space.cli(["changes"]).stdout, /move {2}\(undone\)\n {4}move a\.txt to lib\/b\.txt/);
  const log = space
    .cli(["audit", "list"])
    .stdout.trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  assert.deepEqual(
    log.map(({ tool, outcome }) => `${tool} ${outcome}`),
    ["delete ok", "move ok", "write ok", "undo stale", "undo ok"],
  );
  assert.equal(space.cli(["audit", "verify"]).status, 0);
});

test("a model is shown a long diff in brief, a deleted file by name, and a previewed diff once", async (t) => {
  const rows = (word) => `${word},2,3\n`.repeat(1200);
  const space = new Space(t, { "a.csv": rows("old"), "b.txt": "old\n" });
  const agent = space.model();
  const args = { old_string: "old", new_string: "new" };
  const preview = await agent.ok("replace", args);
  assert.ok(preview.shown.length < 4500);
  assert.ok(preview.diff.length > 20_000);
  assert.match(preview.shown, /\+new\n[^]*Only a part of the diff/);
  const results = [
    await agent.ok("replace", { ...args, expected_replacements: 1201 }),
    await agent.ok("delete", { file_path: "a.csv" }),
    await agent.ok("undo"),
  ];
  for (const { shown } of results) assert.ok(shown.length < 120, shown);
});
