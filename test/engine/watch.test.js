/** A tree that is watched gives what a swept one does, whatever another process does to it. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import fc from "fast-check";
import { NodeHost } from "../../extension/src/engine/host.ts";
import { tryLock } from "../../extension/src/engine/lock.ts";
import { Space } from "../support/space.js";

const WATCHED = { "limits.sweptEntries": 0, "limits.callsPerMinute": 0 };
const SWEPT = { "limits.searchCacheBytes": 0, "limits.callsPerMinute": 0 };
const FOLDERS = ["a", "a/b", "a/b/c", "d", "d/b", "d/b/c", "e", "e/f"];
const FILES = FOLDERS.flatMap((folder) => [`${folder}/one.py`, `${folder}/two.py`]);
/** A file has no stamp in its first second. */
const SETTLING_MS = 1100;

const defining = (name) => `def ${name}():\n    pass\n`;
const shell = (space, script) =>
  execFileSync("sh", ["-c", `${script}; true`], { cwd: space.root, stdio: "ignore" });
const holders = async (agent, pattern) =>
  (await agent.ok("grep", { pattern })).matches.map(({ file_path }) => file_path);

/** `e/one.py` and `e/f/.cordonignore` have second names outside the workspace. */
async function tree(t) {
  const space = new Space(t, Object.fromEntries(FILES.map((path) => [path, defining("plain")])));
  shell(space, "touch e/f/.cordonignore; ln e/f/.cordonignore ../rules; ln e/one.py ../linked");
  await setTimeout(SETTLING_MS);
  return space;
}

/** Gives the engine what a pause does. */
async function rest(engine) {
  await engine.call({ tool: "grep", args: { pattern: "anything" } });
  await engine.order("chores", {});
}

async function watching(space, host) {
  const engine = space.engine({ settings: WATCHED }, host);
  engine.endChores();
  const ok = async (tool, args) => (await engine.call({ tool, args })).result;
  await rest(engine);
  return { engine, ok };
}

function watchesOf(pid) {
  const infos = fs.readdirSync(`/proc/${pid}/fdinfo`).map((name) => `/proc/${pid}/fdinfo/${name}`);
  const text = execFileSync("sh", ["-c", 'cat "$@" 2>&-; true', "sh", ...infos], {
    encoding: "utf8",
  });
  return text.match(/^inotify /gm)?.length ?? 0;
}

const folder = fc.constantFrom(...FOLDERS);
const file = fc.constantFrom(...FILES, "../linked", "a/new.py");
const word = fc.constantFrom("plain", "needle");
const rules = fc.constantFrom(".gitignore", "a/.gitignore", "d/.cordonignore", "../rules");
const write = fc.tuple(file, word).map(([path, name]) => `printf '${defining(name)}' > ${path}`);
const ACTS = fc.oneof(
  { weight: 6, arbitrary: write },
  {
    weight: 3,
    arbitrary: fc
      .tuple(rules, fc.constantFrom("", "two.py", "c/"))
      .map(([path, rule]) => `echo ${rule} > ${path}`),
  },
  fc
    .tuple(folder, folder)
    .map(([one, other]) => `mv ${one} aside && mv ${other} ${one}; mv aside ${other}`),
  folder.map((path) => `rm -r ${path}; mkdir -p ${path}/c; echo needle > ${path}/c/one.py`),
  fc.tuple(file, word).map(([path, name]) => `ln -f ${path} d/link.py; echo ${name} > d/link.py`),
  file.map((path) => `echo needle > saved; mv saved ${path}`),
);
const QUESTIONS = [
  ["grep", { pattern: "needle" }],
  ["grep", { pattern: "needle", path: "a/b" }],
  ["glob", { pattern: "*.py" }],
  ["glob", { pattern: "*.py", include_ignored: true }],
  ["symbols", { query: "needle" }],
];

describe("a watched tree", { skip: process.platform !== "linux", concurrency: false }, () => {
  test("answers as a swept one does after writes, renames, new rules and hard links", async (t) => {
    for (const acts of fc.sample(fc.array(ACTS, { minLength: 15, maxLength: 15 }), {
      seed: 19,
      numRuns: 3,
    })) {
      const space = await tree(t);
      const watched = await watching(space);
      for (const act of acts) {
        shell(space, act);
        const swept = space.agent({ settings: SWEPT, home: join(space.base, "other-state") });
        for (const [tool, args] of QUESTIONS)
          assert.deepEqual(
            await watched.ok(tool, args),
            await swept.call(tool, args),
            `${tool} after ${act}`,
          );
        await rest(watched.engine);
      }
    }
  });

  test("sees each kind of change that is made when all is known and settled", async (t) => {
    const cases = {
      "echo needle >> a/b/one.py": ["a/b/one.py"],
      "echo needle >> ../linked": ["e/one.py"],
      "ln a/one.py d/link; echo needle >> d/link": ["a/one.py", "d/link"],
      "mv a ../gone; mkdir -p a/b; echo needle > a/b/one.py": ["a/b/one.py"],
      'here=$PWD; cp -r . ../copy; echo needle > ../copy/a/b/one.py; mv "$here" ../old; mv ../copy "$here"':
        ["a/b/one.py"],
    };
    const spaces = await Promise.all(Object.keys(cases).map(() => tree(t)));
    for (const [act, expected] of Object.entries(cases)) {
      const space = spaces.pop();
      const agent = await watching(space);
      assert.deepEqual(await holders(agent, "needle"), []);
      shell(space, act);
      assert.deepEqual(await holders(agent, "needle"), expected, act);
    }
  });

  test("heeds a rule file that is written under a name which no watch knows", async (t) => {
    const space = await tree(t);
    const agent = await watching(space);
    for (let round = 0; round < 2; round++)
      assert.ok((await holders(agent, "plain")).includes("e/f/one.py"));
    shell(space, "echo one.py > ../rules");
    assert.ok(!(await holders(agent, "plain")).includes("e/f/one.py"));
  });

  test("has an index that follows one source through its edits", async (t) => {
    const space = await tree(t);
    const agent = await watching(space);
    const steps = [
      [defining("plain"), 0],
      [defining("needle"), 1],
      [defining("needle").repeat(2), 2],
      [`# @generated\n${defining("needle")}`, 0],
      [defining("needle"), 1],
    ];
    for (const [text, count] of steps) {
      space.put("a/b/one.py", text);
      // The index gives no stamp to what has only just been written.
      for (const pause of [0, 50, 0]) {
        await setTimeout(pause);
        const { symbols } = await agent.ok("symbols", { query: "needle" });
        assert.equal(symbols.length, count, text);
      }
    }
  });

  test("is spared its stamps, until a pause finds what no event told of", async (t) => {
    const host = new NodeHost();
    const space = await tree(t);
    const agent = await watching(space, host);
    shell(space, "ln a/one.py ../later; echo needle >> ../later");
    assert.deepEqual(await holders(agent, "needle"), []);
    host.now = () => Date.now() + 20_000;
    await rest(agent.engine);
    assert.deepEqual(await holders(agent, "needle"), ["a/one.py"]);

    shell(space, "ln d/one.py ../last; echo needle >> ../last");
    host.now = () => Date.now() + 90_000;
    assert.deepEqual(await holders(agent, "needle"), ["a/one.py", "d/one.py"]);
  });

  test("is swept once the queue of events has overflowed", async (t) => {
    const space = await tree(t);
    const agent = space.process(["--set", "limits.sweptEntries=0"]);
    await agent.ok("ls");
    while (watchesOf(agent.child.pid) <= FOLDERS.length) await setTimeout(20);
    for (let round = 0; round < 2; round++) assert.deepEqual(await holders(agent, "needle"), []);

    agent.child.kill("SIGSTOP");
    const queueLength = Number(fs.readFileSync("/proc/sys/fs/inotify/max_queued_events", "utf8"));
    // The system joins neighbouring events that are alike.
    for (let count = 0; count < queueLength + 1000; count++)
      fs.chmodSync(space.path(FILES[count % 2]), 0o644);
    fs.appendFileSync(space.path("d/one.py"), "needle\n");
    agent.child.kill("SIGCONT");
    assert.deepEqual(await holders(agent, "needle"), ["d/one.py"]);
  });

  test("is swept when other processes hold Cordon's quarter of the watches", async (t) => {
    const space = await tree(t);
    const takeShare = (_, share) => tryLock(`cordon-watches-${process.getuid()}-${share}`, "");
    const releases = Array.from({ length: 16 }, takeShare);
    t.after(() => releases.forEach((release) => release?.()));
    const agent = await watching(space);
    shell(space, "ln a/one.py ../later; echo needle >> ../later");
    assert.deepEqual(await holders(agent, "needle"), ["a/one.py"]);
  });
});
