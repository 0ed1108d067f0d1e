/** What only a real disk shows: special files, modes, owners, sizes and several processes. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { test } from "node:test";
import { NodeHost } from "../../extension/src/engine/host.ts";
import { deciding, IS_WINE, preloading, Space, UNIX, withSlashes } from "../support/space.js";

const EDIT = { file_path: "a.txt", old_string: "one", new_string: "two" };

test("a FIFO is refused without waiting for its other end", UNIX, async (t) => {
  const space = new Space(t);
  execFileSync("mkfifo", [space.path("pipe")]);
  await space.agent().refused("not_a_file", "read", { file_path: "pipe" });
  await space.agent().refused("not_a_file", "write", { file_path: "pipe", content: "x" });
});

test("a *.asar file is a file, also where fs would open it as an archive", async (t) => {
  const space = new Space(t, { "app.asar": "one\n" });
  space.env.NODE_OPTIONS = preloading("asar-as-folder.cjs");
  const agent = space.process();
  await agent.ok("edit", { ...EDIT, file_path: "app.asar" });
  assert.equal((await agent.ok("read", { file_path: "app.asar" })).content, "two\n");
  assert.deepEqual((await agent.ok("glob", { pattern: "**" })).matches, ["app.asar"]);
});

test("a change keeps the file's mode and owner", UNIX, async (t) => {
  const space = new Space(t, { "a.txt": "one" });
  if (process.getuid() === 0) fs.chownSync(space.path("a.txt"), 1234, 5678);
  fs.chmodSync(space.path("a.txt"), 0o751);
  const before = fs.statSync(space.path("a.txt"));
  await space.agent().ok("edit", EDIT);
  const after = fs.statSync(space.path("a.txt"));
  assert.deepEqual([after.mode, after.uid, after.gid], [before.mode, before.uid, before.gid]);
  assert.deepEqual(fs.readdirSync(space.root), ["a.txt"]);
});

test("a changed file is the same file, so its ACL, attributes and mounts stay", UNIX, async (t) => {
  const space = new Space(t, { "a.txt": "one and more" });
  fs.chmodSync(space.path("a.txt"), 0o4755);
  const openedBefore = fs.openSync(space.path("a.txt"));
  t.after(() => fs.closeSync(openedBefore));
  const agent = space.agent();
  const holds = (text) => {
    const bytes = Buffer.alloc(100);
    assert.equal(bytes.toString("utf8", 0, fs.readSync(openedBefore, bytes, 0, 100, 0)), text);
    assert.equal(fs.fstatSync(openedBefore).mode & 0o7777, 0o4755);
  };
  await agent.ok("edit", { ...EDIT, new_string: "three" });
  holds("three and more");
  await agent.ok("write", { file_path: "a.txt", content: "less" });
  holds("less");
  await agent.ok("undo");
  holds("three and more");
  const sections = "*** Update File: a.txt\n*** Move to: b.txt\n-three and more\n+moved\n";
  await agent.ok("patch", { patch: `*** Begin Patch\n${sections}*** End Patch` });
  holds("moved");
  await agent.ok("undo");
  holds("three and more");
});

test("a deleted file comes back with its mode and owner", UNIX, async (t) => {
  const space = new Space(t, { "a.txt": "one" });
  if (process.getuid() === 0) fs.chownSync(space.path("a.txt"), 1234, 5678);
  fs.chmodSync(space.path("a.txt"), 0o4750);
  const before = fs.statSync(space.path("a.txt"));
  const agent = space.agent();
  await agent.ok("delete", { file_path: "a.txt" });
  await agent.ok("undo");
  const after = fs.statSync(space.path("a.txt"));
  assert.deepEqual([after.mode, after.uid, after.gid], [before.mode, before.uid, before.gid]);
});

test("a new file that gets a moved file's inode and old name is not that file", async (t) => {
  const space = new Space(t, { "a.txt": "one" });
  const agent = space.agent();
  await agent.ok("move", { from: "a.txt", to: "b.txt" });
  fs.rmSync(space.path("b.txt"));
  space.put("a.txt", "unrelated");
  await agent.refused("stale", "undo", {});
});

test("a name that is not UTF-8 is named when it stops an undo, and the cure works", async (t) => {
  if (process.platform !== "linux") return t.skip("only Linux allows such a name");
  const space = new Space(t, { "d/a.txt": "one" });
  const oddName = Buffer.concat([Buffer.from(`${space.path("d")}/x`), Buffer.of(0xff)]);
  fs.writeFileSync(oddName, "odd");
  const agent = space.agent();
  const moved = await agent.ok("move", { from: "d", to: "e" });
  await agent.ok("edit", { ...EDIT, file_path: "e/a.txt" });
  const { stderr } = space.cli(["undo", "--since", moved.change_id]);
  assert.match(stderr, /"e\/x\uFFFD" is not valid UTF-8.*Undo one change at a time/);
  await agent.ok("undo");
  await agent.ok("undo");
  assert.equal(fs.readFileSync(oddName, "utf8"), "odd");
});

test("the audit list gives recovery's warning apart from its records", async (t) => {
  const space = new Space(t, { "a.txt": "one" });
  await space.agent().ok("edit", EDIT);
  const [project] = fs.readdirSync(`${space.home}/projects`);
  fs.writeFileSync(`${space.home}/projects/${project}/pending.change`, "damaged");
  const { stdout, stderr } = space.cli(["audit", "list"]);
  assert.match(stderr, /^Warning: A change was interrupted/);
  assert.equal(JSON.parse(stdout).tool, "edit");
});

test("a disk that fills up in the second file leaves both as they were", async (t) => {
  const space = new Space(t, { "a.txt": "one\n".repeat(3000), "b.txt": "one\n".repeat(3000) });
  const before = space.snapshot();
  const host = new NodeHost();
  const second = fs.statSync(space.path("b.txt")).ino;
  const ROOM = 16_384;
  t.mock.method(host, "write", (file, bytes, position) => {
    const room = fs.fstatSync(file).ino === second ? ROOM - position : Infinity;
    if (room <= 0) throw Object.assign(new Error(), { code: "ENOSPC" });
    return NodeHost.prototype.write.call(host, file, bytes.subarray(0, room), position);
  });
  const longer = { old_string: "one", new_string: "one more", expected_replacements: 6000 };
  assert.match((await space.agent({}, host).refused("io", "replace", longer)).error, /is full/);
  assert.deepEqual(space.snapshot(), before);
  assert.equal(space.hasPendingChange(), false);
});

test("trouble with Cordon's own state names the file and the cure", async (t) => {
  const space = new Space(t, { "a.txt": "one" });
  await space.agent().ok("edit", EDIT);
  fs.writeFileSync(`${space.home}/keys/state`, "short");
  const { error } = await space.agent().refused("io", "write", { file_path: "b", content: "" });
  assert.match(error, /`keys\/state` in Cordon's state folder is damaged. Ask the user to remove/);
  assert.ok(!error.includes(space.home));
  assert.ok(space.cli(["undo"]).stderr.includes(`${withSlashes(space.home)}/keys/state`));
});

test("a file without write permission is left alone", async (t) => {
  const space = new Space(t, { "a.txt": "one" });
  fs.chmodSync(space.path("a.txt"), 0o444);
  await space.agent().refused("os_denied", "edit", EDIT);
});

test("an approved change to a hard-linked file reaches all of its names", async (t) => {
  const space = new Space(t, { "a.txt": "one" });
  fs.linkSync(space.path("a.txt"), space.path("b.txt"));
  const engine = space.engine({ can_ask: true });
  const asked = await engine.call(JSON.stringify({ tool: "edit", args: EDIT }));
  await engine.resume(...deciding(asked, "once"));
  assert.equal(space.text("b.txt"), "two");
});

test("a 1 GB file is refused, and none of it is read", async (t) => {
  const space = new Space(t, { "a.txt": "" });
  fs.truncateSync(space.path("a.txt"), 2 ** 30);
  const host = new NodeHost();
  const read = t.mock.method(host, "read");
  const agent = space.agent({}, host);
  assert.match(
    (await agent.refused("too_large", "read", { file_path: "a.txt" })).error,
    /limits\.maxFileBytes/,
  );
  await agent.refused("too_large", "edit", EDIT);
  assert.ok(read.mock.calls.reduce((bytes, call) => bytes + call.result, 0) < 10_000);
});

test(
  "a folder that becomes a link between the check and the read is noticed",
  { skip: IS_WINE },
  async (t) => {
    const space = new Space(t, { "d/a.txt": "inside", "../out/a.txt": "outside" });
    const host = new NodeHost();
    const swapThenOpen = (...args) => {
      fs.renameSync(space.path("d"), space.path("old"));
      fs.symlinkSync("../out", space.path("d"));
      return NodeHost.prototype.open.apply(host, args);
    };
    const agent = space.agent({}, host);
    await agent.ok("read", { file_path: "d/a.txt" });
    t.mock.method(host, "open", swapThenOpen, { times: 1 });
    await agent.refused("symlink_escape", "read", { file_path: "d/a.txt" });
  },
);

test("Cordon's state is private to the user", UNIX, async (t) => {
  const space = new Space(t, { "a.txt": "one" });
  await space.agent().ok("edit", EDIT);
  const stored = ["", ...fs.readdirSync(space.home, { recursive: true })];
  assert.ok(stored.some((path) => path.endsWith(".change")));
  assert.deepEqual(
    stored.filter((path) => fs.statSync(`${space.home}/${path}`).mode & 0o077),
    [],
  );
});

test("processes that edit one file at once lose no edit", async (t) => {
  const marks = (who) => Array.from({ length: 30 }, (_, count) => `<${who}${count}>`);
  const space = new Space(t, { "a.txt": [..."abc"].flatMap(marks).join("\n") + "\n" });
  const work = async (who) => {
    const agent = space.process();
    for (const mark of marks(who))
      await agent.ok("edit", { file_path: "a.txt", old_string: mark, new_string: "done" });
  };
  await Promise.all([..."abc"].map(work));
  assert.equal(space.text("a.txt"), "done\n".repeat(90));
});

test("sessions from before and after the state folder was deleted share one lock and one log", async (t) => {
  const marks = (who) => Array.from({ length: 30 }, (_, count) => `<${who}${count}>`);
  const space = new Space(t, { "a.txt": [..."ab"].flatMap(marks).join("\n") + "\n" });
  const work = async (agent, who) => {
    for (const mark of marks(who))
      await agent.ok("edit", { file_path: "a.txt", old_string: mark, new_string: "done" });
  };
  const earlier = space.process();
  await earlier.ok("write", { file_path: "b.txt", content: "" });
  fs.rmSync(space.home, { recursive: true });
  await Promise.all([work(earlier, "a"), work(space.process(), "b")]);
  assert.equal(space.text("a.txt"), "done\n".repeat(60));
  assert.equal(space.cli(["audit", "verify"]).status, 0);
  assert.ok(space.cli(["state"]).stdout.includes(withSlashes(space.root)));
});

test("a trap fails one call, frees the lock, and ends the session's grants", async (t) => {
  const space = new Space(t, { "a.txt": "one" });
  const host = new NodeHost();
  const engine = space.engine({ grants: [], can_ask: true }, host);
  const write = (content) =>
    engine.call(JSON.stringify({ tool: "write", args: { file_path: "a.txt", content } }));
  const asked = await write("two");
  await engine.resume(...deciding(asked, "session"));
  const tryLock = host.tryLock;
  t.mock.method(
    host,
    "tryLock",
    (...args) => {
      t.mock.method(host, "now", () => assert.fail("a trap"), { times: 1 });
      return tryLock.apply(host, args);
    },
    { times: 1 },
  );
  assert.equal((await write("three")).result.code, "internal");
  assert.equal((await write("four")).step, "approve");
  await space.agent().ok("write", { file_path: "b.txt", content: "" });
  assert.equal(space.text("a.txt"), "two");
});

test("a large file of repeated lines gets a diff of its two changed lines", async (t) => {
  const space = new Space(t, { "a.txt": `old\n${"1,\n0,\n".repeat(300_000)}old\n` });
  const edit = { file_path: "a.txt", old_string: "old", new_string: "new", replace_all: true };
  const { diff } = await space.agent().ok("edit", edit);
  assert.deepEqual(diff.match(/^[-+]\w+$/gm), ["-old", "+new", "-old", "+new"]);
});
