/** What only a real disk shows: special files, modes, owners, sizes and several processes. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { test } from "node:test";
import { NodeHost } from "../../extension/src/engine/host.ts";
import { Space } from "../support/space.js";

const EDIT = { file_path: "a.txt", old_string: "one", new_string: "two" };

test("a FIFO is refused without waiting for its other end", async (t) => {
  const space = new Space(t);
  execFileSync("mkfifo", [space.path("pipe")]);
  await space.agent().refused("not_a_file", "read", { file_path: "pipe" });
  await space.agent().refused("not_a_file", "write", { file_path: "pipe", content: "x" });
});

test("a change keeps the file's mode and owner", async (t) => {
  const space = new Space(t, { "a.txt": "one" });
  if (process.getuid() === 0) fs.chownSync(space.path("a.txt"), 1234, 5678);
  fs.chmodSync(space.path("a.txt"), 0o751);
  const before = fs.statSync(space.path("a.txt"));
  await space.agent().ok("edit", EDIT);
  const after = fs.statSync(space.path("a.txt"));
  assert.deepEqual([after.mode, after.uid, after.gid], [before.mode, before.uid, before.gid]);
  assert.deepEqual(fs.readdirSync(space.root), ["a.txt"]);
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
  const { ticket, request } = await engine.call(JSON.stringify({ tool: "edit", args: EDIT }));
  await engine.resume(ticket, { answer: "approval", choice: "once", hash: request.hash });
  assert.equal(space.text("b.txt"), "two");
});

test("a 1 GB file is refused, and none of it is read", async (t) => {
  const space = new Space(t, { "a.txt": "" });
  fs.truncateSync(space.path("a.txt"), 2 ** 30);
  const host = new NodeHost();
  const read = t.mock.method(host, "read");
  const agent = space.agent({}, host);
  assert.match((await agent.refused("too_large", "read", { file_path: "a.txt" })).error, /limits\.maxFileBytes/);
  await agent.refused("too_large", "edit", EDIT);
  assert.ok(read.mock.calls.reduce((bytes, call) => bytes + call.result, 0) < 10_000);
});

test("a folder that becomes a link between the check and the read is noticed", async (t) => {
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
});

test("Cordon's state is private to the user", async (t) => {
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
    for (const mark of marks(who)) await agent.ok("edit", { file_path: "a.txt", old_string: mark, new_string: "done" });
  };
  await Promise.all([..."abc"].map(work));
  assert.equal(space.text("a.txt"), "done\n".repeat(90));
});

test("a trap fails one call, frees the lock, and ends the session's grants", async (t) => {
  const space = new Space(t, { "a.txt": "one" });
  const host = new NodeHost();
  const engine = space.engine({ grants: [], can_ask: true }, host);
  const write = (content) => engine.call(JSON.stringify({ tool: "write", args: { file_path: "a.txt", content } }));
  const { ticket, request } = await write("two");
  await engine.resume(ticket, { answer: "approval", choice: "session", hash: request.hash });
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
