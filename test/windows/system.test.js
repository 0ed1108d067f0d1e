/** What only Windows shows: its drives, its open files, its way of ending a process, and its shells. */

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { preloading, Space } from "../support/space.js";

const EDIT = { old_string: "one", new_string: "two" };
/** Opens a file without sharing it. */
const O_EXLOCK = 0x10000000;

test("a path is the same in any letter case, with either slash, and in each form of its drive", async (t) => {
  const space = new Space(t, { "src/App.ts": "one", ".env": "A=1" });
  const agent = space.agent();
  const path = space.path("src/App.ts");
  const spellings = [
    path,
    path.toLowerCase(),
    path.toUpperCase(),
    `\\\\?\\${path}`,
    pathToFileURL(path).href,
  ];
  for (const file_path of spellings)
    assert.equal((await agent.ok("read", { file_path })).content, "one");
  await agent.ok("edit", { ...EDIT, file_path: "SRC\\app.TS" });
  assert.deepEqual(fs.readdirSync(space.path("src")), ["App.ts"]);
  await agent.refused("secret_file", "read", { file_path: ".ENV" });
  await agent.refused("outside_workspace", "read", { file_path: `Q${path.slice(1)}` });
});

test("a root in another letter case is the same project, with the same journal", async (t) => {
  const space = new Space(t, { "a.txt": "one" });
  await space
    .agent({ roots: [{ path: space.root.toLowerCase() }] })
    .ok("edit", { ...EDIT, file_path: "a.txt" });
  assert.equal(space.cli(["undo"]).status, 0);
  assert.equal(space.text("a.txt"), "one");
});

test("a file that another program holds open stops the whole change, until it lets go", async (t) => {
  const space = new Space(t, { "a.txt": "one\n", "b.txt": "one\n" });
  const agent = space.agent();
  const sections = ["a.txt", "b.txt"].map((name) => `*** Update File: ${name}\n-one\n+two\n`);
  const patch = `*** Begin Patch\n${sections.join("")}*** End Patch`;
  const held = fs.openSync(space.path("b.txt"), O_EXLOCK);
  const results = [
    await agent.call("patch", { patch }),
    await agent.call("move", { from: "b.txt", to: "c.txt" }),
  ];
  fs.closeSync(held);
  for (const { error } of results) assert.match(error, /b\.txt.*busy/);
  assert.deepEqual([space.text("a.txt"), space.text("b.txt")], ["one\n", "one\n"]);
  await agent.ok("patch", { patch });
});

test("a process that is killed in a change frees the lock, and its change is rolled back", async (t) => {
  const names = Array.from({ length: 20 }, (_, index) => `${index}.txt`);
  const space = new Space(t, Object.fromEntries(names.map((name) => [name, "one"])));
  const env = {
    ...space.env,
    NODE_OPTIONS: preloading("signal-in-change.cjs"),
    STOP_SIGNAL: "SIGKILL",
    STOP_ROOT: space.root.replaceAll("\\", "/"),
  };
  const replace = { ...EDIT, expected_replacements: names.length };
  assert.equal(await space.process(undefined, { env }).call("replace", replace), null);
  const texts = () => new Set(names.map((name) => space.text(name)));
  assert.deepEqual(texts(), new Set(["one", "two"]));

  await space.agent().ok("ls");
  assert.deepEqual(texts(), new Set(["one"]));
  assert.equal(space.cli(["audit", "verify"]).status, 0);
});

test("the server that setup names starts from anywhere, and the entries go without a trace", (t) => {
  const space = new Space(t, { "a.txt": "one\n" });
  const awkward = join(space.base, "it's (x86) & more");
  fs.renameSync(space.root, awkward);
  space.root = awkward;
  const before = space.snapshot(space.root);
  assert.equal(space.cli(["setup", "claude", "--strict", "--set", 'deny=["a.txt"]']).status, 0);

  const { command, args, env } = JSON.parse(space.text(".mcp.json")).mcpServers.cordon;
  const params = { name: "read", arguments: { path: "a.txt" } };
  const input = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params });
  assert.match(
    spawnSync(command, args, { cwd: space.base, env, input, encoding: "utf8" }).stdout,
    /\(denied\)/,
  );
  const event = {
    cwd: space.root,
    tool_name: "Read",
    tool_input: { file_path: space.path(".ENV") },
  };
  assert.match(space.cli(["hook", "--host", "claude"], JSON.stringify(event)).stdout, /"deny"/);

  assert.equal(space.cli(["setup", "claude", "--remove"]).status, 0);
  assert.deepEqual(space.snapshot(space.root), before);
});
