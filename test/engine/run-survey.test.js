/** A later command builds on the survey of the one before, and misses nothing that has changed since. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { describe, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { NodeHost } from "../../extension/src/engine/host.ts";
import { CommandSpace, filesOf, ON_LINUX, warningsOf } from "../support/sandbox.js";

/** A file has no stamp in its first second. */
const SETTLING_MS = 1100;
const SWEPT_ENTRIES = { watched: 0, swept: 5000 };

/** Each case has a folder of its own, with these files. */
const FILES = {
  ".cordonignore": "",
  ".cordonreadonly": "",
  ".gitignore": "out/\n*.log\n",
  "a/b/file": "old\n",
  "a/b/made.log": "old\n",
  "out/other": "",
};
const READ = "rev a/b/file";
const WRITE = "(echo new > a/b/file) 2>&-";
const LOG = "echo new > a/b/made.log";
const CASES = [
  {
    outside: "echo users >> a/b/file",
    command: WRITE,
    changes: "a/b/file",
    undone: "old\nusers\n",
  },
  { outside: "echo file >> .cordonignore", command: READ },
  { outside: "echo b/ >> .cordonreadonly", command: WRITE },
  { outside: "echo kept > a/b/.env", command: "rev a/b/.env" },
  { outside: "ln a/b/file out/.env", command: READ },
  { outside: "echo out/ > .gitignore", command: LOG, changes: "a/b/made.log" },
  { outside: "git add --force a/b/made.log", command: LOG, changes: "a/b/made.log" },
  { before: "echo out/ > .gitignore", command: LOG, changes: "a/b/made.log" },
  { before: "echo kept > a/b/.env", command: "rev a/b/.env" },
  // The file's own folder gets no event, as with a write through a memory map.
  {
    command: "ln a/b/file out/x; echo new > out/x; rm out/x",
    changes: "a/b/file",
    undone: "old\n",
  },
  {
    outside: "mv a gone; mkdir -p a/b; echo users > a/b/file",
    command: WRITE,
    changes: "a/b/file",
    undone: "users\n",
  },
];

/** Gives a function that calls a tool, once a first command has run and a pause has come. */
async function warm(t, sweptEntries, host) {
  const inFolder = (_, number) =>
    Object.entries(FILES).map(([path, text]) => [`${number}/${path}`, text]);
  const space = new CommandSpace(t, Object.fromEntries(CASES.flatMap(inFolder)));
  space.commit();
  await setTimeout(SETTLING_MS);
  const settings = { "limits.sweptEntries": sweptEntries };
  const engine = space.engine({ grants: ["run", "write"], settings }, host);
  engine.endChores();
  const call = async (tool, args) => (await engine.call({ tool, args })).result;
  await engine.order("chores", {});
  await call("run", { command: "true" });
  return { space, call };
}

describe("a later command", ON_LINUX, () => {
  for (const [kind, sweptEntries] of Object.entries(SWEPT_ENTRIES)) {
    test(`in a ${kind} tree is guarded and undone by how things stand now`, async (t) => {
      const { space, call } = await warm(t, sweptEntries);
      for (const [number, { outside, before, command, changes, undone }] of CASES.entries()) {
        const cwd = `${number}`;
        if (outside) execFileSync("sh", ["-c", outside], { cwd: space.path(cwd) });
        if (before) await call("run", { command: before, cwd });
        const result = await call("run", { command, cwd });
        const label = `${outside ?? before}; ${command}: ${warningsOf(result)}`;
        assert.equal(result.output, "", label);
        assert.deepEqual(filesOf(result), changes ? [`update ${cwd}/${changes}`] : [], label);
        if (!undone) continue;
        await call("undo", {});
        assert.equal(space.text(`${cwd}/${changes}`), undone, label);
      }
    });
  }

  test("in a watched tree lists no folder, and only takes a file's stat afterwards", async (t) => {
    const host = new NodeHost();
    const { space, call } = await warm(t, SWEPT_ENTRIES.watched, host);
    const list = t.mock.method(host, "list");
    const statAll = t.mock.method(host, "statAll");
    await call("run", { command: "true" });
    const timesOf = (path, { mock }) =>
      mock.calls.filter((call) => call.arguments[0].split("\0").includes(space.path(path))).length;
    assert.deepEqual([timesOf("0/a/b", list), timesOf("0/a/b/file", statAll)], [0, 1]);
  });
});
