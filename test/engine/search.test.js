/** Searches on the real pool of workers. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { NodeHost } from "../../extension/src/engine/host.ts";
import { git, Space } from "../support/space.js";

/**
 * Far more than any machine does in a test's time: no literal helps, and the automaton's states
 * never repeat.
 */
const SLOW = JSON.stringify({
  tool: "grep",
  args: { pattern: String.raw`\b[01]*1[01]{900}\b[^01\s]{2}\d`, multiline: true },
});

function slowSpace(t) {
  const bits = Array.from({ length: 200_000 }, (_, count) =>
    ((count * 2654435761) >>> 0).toString(2),
  ).join("");
  return new Space(t, { "a.txt": "one\n", "bits.txt": `é ${bits}` });
}

test("a slow search holds up no read, and can be cancelled", async (t) => {
  const engine = slowSpace(t).engine({ settings: { "limits.searchSeconds": 600 } });
  const flag = new Int32Array(new SharedArrayBuffer(4));
  const search = engine.call(SLOW, {}, flag);
  const read = engine.call(JSON.stringify({ tool: "read", args: { file_path: "a.txt" } }));
  assert.equal((await Promise.race([search, read])).result.content, "one\n");
  Atomics.store(flag, 0, 1);
  assert.equal((await search).result.code, "cancelled");
});

test("a search that outlasts its time says so, and the next one works", async (t) => {
  const space = slowSpace(t);
  const result = await space.agent({ settings: { "limits.searchSeconds": 0.2 } }).send(SLOW);
  assert.ok(
    result.truncated && result.warnings[0].includes("limits.searchSeconds"),
    JSON.stringify(result),
  );
  assert.equal((await space.agent().ok("grep", { pattern: "one" })).matches.length, 1);
});

test("files that vanish, or turn into a way out, after they were listed are skipped", async (t) => {
  const space = new Space(t, {
    "a.txt": "hit",
    "b.txt": "hit",
    "d/c.txt": "hit",
    "../out/c.txt": "hit outside",
  });
  const host = new NodeHost();
  // The first listings are made on the session's thread, and with this clock all of them are.
  t.mock.method(
    host,
    "now",
    (
      (now) => () =>
        now
    )(Date.now()),
  );
  const engine = space.engine({}, host);
  const search = engine.call(JSON.stringify({ tool: "grep", args: { pattern: "hit" } }));
  fs.rmSync(space.path("a.txt"));
  fs.rmSync(space.path("d"), { recursive: true });
  fs.symlinkSync("../out", space.path("d"));
  const { matches } = (await search).result;
  assert.ok(
    matches.some((match) => match.file_path === "b.txt") &&
      matches.every((match) => match.text === "hit"),
  );
});

test("an unreadable folder or file is counted, and the rest is searched", async (t) => {
  const space = new Space(t, {
    "a.txt": "hit",
    "closed/b.txt": "hit",
    "closed.txt": "hit",
    "ruled/.cordonignore": "",
    "ruled/c.txt": "hit",
  });
  for (const path of ["closed", "closed.txt", "ruled/.cordonignore"])
    fs.chmodSync(space.path(path), 0);
  // No mode stops root, so the process runs as nobody, from a copy that it can reach.
  fs.cpSync("dist", space.path("../dist"), { recursive: true });
  fs.chmodSync(space.base, 0o777);
  const user = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
  const result = await space
    .process([], { command: space.path("../dist/cordon.js"), cwd: space.base, ...user })
    .ok("grep", { pattern: "hit", output: "files" });
  fs.chmodSync(space.path("closed"), 0o700);
  assert.deepEqual(
    [result.files, result.skipped.unreadable, result.skipped.denied],
    [["a.txt"], 2, 2],
  );
  assert.match(result.warnings[0], /"closed" could not be listed/);
});

test("glob sorts by time, the newest first", async (t) => {
  const space = new Space(t, { "a.txt": "", "b.txt": "", "c.txt": "" });
  Object.entries({ "a.txt": 2000, "b.txt": 3000, "c.txt": 1000 }).forEach(([name, time]) =>
    fs.utimesSync(space.path(name), time, time),
  );
  const result = await space
    .agent()
    .ok("glob", { pattern: "*", sort_by_time: true, max_results: 2 });
  assert.deepEqual([result.matches, result.truncated], [["b.txt", "a.txt"], true]);
});

test("cordon check names the rule", (t) => {
  const { stdout, status } = new Space(t, { ".cordonignore": "# private\ndata/\n" }).cli([
    "check",
    "data/a.csv",
  ]);
  assert.equal(status, 0);
  assert.match(stdout, /Denied.*"data\/", \.cordonignore:2/);
});

test("a search sees a write that keeps a file's size and time, a rename and a new rule, after it has sketched them", async (t) => {
  const space = new Space(t, {
    "a/one.txt": "thread\n",
    "b/two.txt": "needle\n",
    ".gitignore": "x\n",
  });
  const agent = space.process();
  const found = async () => (await agent.ok("grep", { pattern: "needle", output: "files" })).files;
  const rewrite = (path, text) => fs.utimesSync(space.put(path, text), 1e9, 1e9);
  rewrite("a/one.txt", "thread\n");
  rewrite(".gitignore", "x\n");
  await setTimeout(1100);
  assert.deepEqual([await found(), await found(), await found()], Array(3).fill(["b/two.txt"]));
  rewrite("a/one.txt", "needle\n");
  assert.deepEqual(await found(), ["a/one.txt", "b/two.txt"]);
  fs.renameSync(space.path("b/two.txt"), space.path("b/three.txt"));
  rewrite(".gitignore", "a\n");
  assert.deepEqual(await found(), ["b/three.txt"]);
});

test(
  "a search can start as deep as Linux's paths go",
  { skip: process.platform !== "linux" },
  async (t) => {
    const space = new Space(t);
    const folder = "d/".repeat(1900);
    space.put(`${folder}last.txt`, "");
    // Node removes a tree by recursion, and runs out of stack on this one.
    space.endings.push(() => execFileSync("rm", ["-rf", space.root]));
    const { matches } = await space.agent().ok("glob", { pattern: "*.txt", path: folder });
    assert.deepEqual(matches, [`${folder}last.txt`]);
  },
);

test("what git tracks is found under an ignore pattern, and so is a package with a build folder's name", async (t) => {
  const space = new Space(t, {
    "gen/api.py": "needle\n",
    "src/com/acme/dist/Shipper.java": "package com.acme.dist; class Shipper {}\n",
    "dist/Bundled.js": "class Shipper {}\n",
  });
  git(space.root, "init", "-q");
  git(space.root, "add", "gen", "src");
  git(space.root, "update-index", "--add", "--cacheinfo", `160000,${"1".repeat(40)},libs/inner`);
  space.put("libs/inner/a.py", "needle\n");
  space.put("libs/inner/.git", "gitdir: elsewhere\n");
  space.put(".gitignore", "gen/\nlibs/\n");
  space.put("gen/scratch.py", "needle\n");
  const agent = space.model();
  const found = async () => (await agent.ok("grep", { pattern: "needle", output: "files" })).files;
  assert.deepEqual(await found(), ["gen/api.py", "libs/inner/a.py"]);
  git(space.root, "add", "-f", "gen/scratch.py");
  assert.deepEqual(await found(), ["gen/api.py", "gen/scratch.py", "libs/inner/a.py"]);
  const { symbols } = await agent.ok("symbols", { query: "Shipper" });
  assert.deepEqual(
    symbols.map(({ file_path }) => file_path),
    ["src/com/acme/dist/Shipper.java"],
  );
  assert.match((await agent.ok("symbols", { query: "nowhere" })).shown, /[Nn]ot indexed/);
});
