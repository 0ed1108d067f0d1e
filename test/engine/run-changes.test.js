/** What a command changed: listed, undone, kept apart from others' work, and watched. */

import assert from "node:assert/strict";
import { once } from "node:events";
import * as fs from "node:fs";
import { describe, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { cancel, newCancelFlag } from "../../extension/src/engine/cancel.ts";
import { NodeHost } from "../../extension/src/engine/host.ts";
import {
  CommandSpace,
  filesOf,
  madeUp,
  markedSleep,
  ON_LINUX,
  reversed,
  until,
  warningsOf,
  withRun,
} from "../support/sandbox.js";

/** An agent, with the engine that an editor would tell of its user's acts. */
function inEditor(space, grants = ["run", "write"], cancelFlag = undefined) {
  const engine = space.engine({ grants });
  const run = async (command) =>
    (await engine.call({ tool: "run", args: { command } }, {}, cancelFlag)).result;
  return { engine, run };
}

function project(space) {
  const all = Object.entries(space.snapshot(space.root));
  return Object.fromEntries(all.filter(([path]) => !path.startsWith("node_modules")));
}

describe("a command's change", ON_LINUX, () => {
  test("every kind is undone to the byte, and done again", async (t) => {
    const space = new CommandSpace(t, {
      "crlf.txt": "\ufeffone\r\n",
      "data.bin": Buffer.from([0, 255, 1]),
      "to-folder": "file",
      "to-file/deep/a": "a",
      "tool.sh": "x\n",
      "old/a b\n": "odd name",
      "to-link": "file",
    });
    fs.symlinkSync("crlf.txt", space.path("link"));
    fs.mkdirSync(space.path("empty"), 0o750);
    const before = project(space);
    const agent = space.runner(["write"]);
    const result = await agent.run(
      `sed -i s/one/two/ crlf.txt; echo >> data.bin; rm to-folder; mkdir -p to-folder/a; echo > to-folder/a/b
       rm -r to-file; echo > to-file; chmod +x tool.sh; mv old new; ln -sfn tool.sh link; rmdir empty
       ln -sf /etc to-link; mkdir -m 700 made`,
    );
    assert.match(
      result.diff,
      /-one\n\+two\n[^]*update data.bin \(a binary file\)[^]*new mode 100755 for tool.sh/,
    );
    const after = project(space);
    const undone = await agent.ok("undo", {});
    assert.deepEqual(project(space), before);
    await agent.ok("undo", { change_id: undone.change_id });
    assert.deepEqual(project(space), after);
    const record = space.audit().find(({ event }) => event === "command");
    assert.deepEqual([record.change_id, record.exit_code], [result.change_id, 0]);
    assert.ok(record.files.includes("update crlf.txt"));
  });

  test("a journal that fails says that the command ran, and the next call records it", async (t) => {
    const space = new CommandSpace(t, { a: "old" });
    const host = new NodeHost();
    const agent = space.agent({ grants: ["run", "write"] }, host);
    const full = t.mock.method(host, "rename", (from, to) => {
      if (to.endsWith(".change")) throw Object.assign(new Error(), { code: "ENOSPC" });
      fs.renameSync(from, to);
    });
    const { error } = await agent.refused("io", "run", { command: "echo new > a" });
    assert.match(error, /^The command ran.*free some space/);
    assert.doesNotMatch(error, /Nothing was changed/);
    full.mock.restore();
    assert.match(warningsOf(await agent.ok("ls")), /What that changed is the change/);
  });

  test("a change of the same size in the same instant is seen, and a touch is none", async (t) => {
    const space = new CommandSpace(t, { b: "b" });
    const agent = space.runner();
    for (const letter of "abcde") {
      space.put("a", letter);
      const result = await agent.run(
        "touch -r a /tmp/time; printf X > a; touch -r /tmp/time a; touch b",
      );
      assert.deepEqual(filesOf(result), ["update a"]);
      assert.match(result.diff, new RegExp(`-${letter}\n`));
    }
    assert.equal((await agent.run("touch a b")).change_id, undefined);
  });

  test("what git ignored before it ran decides, and a tracked file is never ignored", async (t) => {
    const space = new CommandSpace(t, {
      ".gitignore": "*.log\nout/\n",
      "out/kept": "one",
      "a.log": "one",
      a: "one",
    });
    space.commit();
    space.git("add", "-f", "out/kept");
    const result = await space
      .runner()
      .run("echo a > .gitignore; echo two | tee a a.log out/kept out/new k.pem");
    assert.deepEqual(filesOf(result), ["update .gitignore", "update a", "update out/kept"]);
    assert.match(warningsOf(result), /can't be undone, as they are ignored.*: "a.log", "out\/new"/);
    assert.match(
      warningsOf(result),
      /can't be undone, as they are new secret or denied files: "k.pem"/,
    );
  });

  test("a file whose name is not UTF-8 is not lost in silence", async (t) => {
    const space = new CommandSpace(t);
    fs.writeFileSync(Buffer.concat([Buffer.from(space.path("a")), Buffer.from([0xff])]), "x");
    assert.equal((await space.runner().run("true")).warnings, undefined);
    assert.match(
      warningsOf(await space.runner().run("rm a*")),
      /can't be undone, as their names are not UTF-8/,
    );
  });

  test("its diff is masked, also where a value has lost its name or its folder", async (t) => {
    const [named, known] = [madeUp(), madeUp()];
    const space = new CommandSpace(t, {
      "a.js": `const apiKey = "${named}";\n`,
      "api/.env": `API_KEY=${known}\n`,
      "api/b": known,
    });
    const { diff } = await space
      .runner()
      .run("sed -i s/apiKey/x/ a.js; cp api/b c; base64 api/b > d");
    assert.equal(diff.match(/⟦secret:/g).length, 4, diff);
  });

  test("past a limit it still runs, and the approval and the result say so", async (t) => {
    const space = new CommandSpace(t, { large: "x".repeat(2000), small: "x" });
    const args = { command: "echo >> large; echo >> small" };
    const partly = await space
      .runner([], { settings: { "limits.maxFileBytes": 1000 } })
      .ok("run", args);
    assert.deepEqual(filesOf(partly), ["update large", "update small"]);
    assert.match(warningsOf(partly), /can't be undone, as they are too large.*"large"/);

    const settings = { "limits.snapshotBytes": 1000 };
    const step = await space.engine({ settings, can_ask: true }).call({ tool: "run", args });
    assert.match(step.question.request.cautions[0], /can't be undone.*limits.snapshotBytes/);
    const result = await space.runner([], { settings }).ok("run", args);
    assert.deepEqual([filesOf(result), result.change_id], [filesOf(partly), undefined]);
    assert.match(warningsOf(result), /can't be undone.*limits.snapshotBytes/);
  });

  test("old content that was lost from the state folder is kept anew", async (t) => {
    const space = new CommandSpace(t, { a: "one\n" });
    await setTimeout(1100);
    const agent = space.runner();
    await agent.run("true");
    const pack = fs
      .readdirSync(space.home, { recursive: true })
      .find((path) => path.endsWith("/pack"));
    fs.truncateSync(`${space.home}/${pack}`);
    assert.match((await agent.run("rm a")).diff, /-one/);
  });

  test("each root's project keeps its part of the journal", async (t) => {
    const space = new CommandSpace(t, { "../second/a": "one" });
    const roots = [{ path: space.root }, { path: space.path("../second") }];
    const result = await space.runner([], { roots }).run("echo two > a", { cwd: "second" });
    assert.deepEqual(filesOf(result), ["update second/a"]);
    assert.equal(space.cli(["undo", "--root", roots[1].path]).status, 0);
    assert.equal(space.text("../second/a"), "one");
  });
});

describe("what others do meanwhile", ON_LINUX, () => {
  test("Cordon's other calls are served, and stay out of its change", async (t) => {
    const lines = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";
    const space = new CommandSpace(t, { both: lines, theirs: "one\n", "from/a": "a\n", gone: "" });
    const agent = space.runner(["write"]);
    const other = space.process();
    const goOn = await space.pause(
      agent.run,
      "sed -i s/1/first/ both",
      "sed -i s/9/last/ both; echo b > to/a; rm made",
    );
    await agent.ok("edit", { file_path: "both", old_string: "5", new_string: "middle" });
    await other.ok("edit", { file_path: "theirs", old_string: "one", new_string: "two" });
    await other.ok("move", { from: "from", to: "to" });
    await agent.ok("delete", { file_path: "gone" });
    for (const file_path of ["new/file", "made"])
      await agent.ok("write", { file_path, content: "x\n" });
    const result = await goOn();
    assert.deepEqual(filesOf(result), ["update both", "delete made", "update to/a"]);
    await agent.ok("undo", { change_id: result.change_id });
    const texts = ["both", "theirs", "to/a", "new/file", "made"].map((path) => space.text(path));
    assert.deepEqual(texts, [lines.replace("5", "middle"), "two\n", "a\n", "x\n", "x\n"]);
  });

  test("what the user saves in the editor stays out of it, and is not taken away", async (t) => {
    const space = new CommandSpace(t, { saved: "one\n", later: "one\n" });
    const { engine, run } = inEditor(space);
    const goOn = await space.pause(run, "true", "echo more >> later");
    engine.noteUserActs(["saved", "later", "AGENTS.md"].map((path) => space.put(path, "user\n")));
    const result = await goOn();
    assert.deepEqual(filesOf(result), ["update later"]);
    assert.match(result.diff, / user\n\+more\n/);
    assert.equal(space.text("AGENTS.md"), "user\n");
  });

  test("two short commands keep their changes apart, and a long one holds up no other", async (t) => {
    const space = new CommandSpace(t);
    const agent = space.runner();
    const results = await Promise.all(
      ["a", "b"].map((name) => agent.run(`echo > ${name}; sleep 0.1`)),
    );
    assert.deepEqual(results.map(filesOf), [["create a"], ["create b"]]);
    const goOn = await space.pause(agent.run, "true", "echo > c");
    const second = await agent.run("echo > d");
    assert.match(warningsOf(second), /Another command is running/);
    assert.deepEqual([filesOf(second), filesOf(await goOn())], [["create d"], ["create c"]]);
  });

  test("a hidden file that is replaced from outside stops it, before it shows that", async (t) => {
    const value = madeUp();
    const space = new CommandSpace(t, { ".env": "A=1\n" });
    const { result } = await space.pause(
      space.runner().run,
      "(while :; do rev .env; done &)",
      "true",
    );
    fs.renameSync(space.put("../new", `${value}\n`), space.path(".env"));
    assert.match(warningsOf(await result), /stopped\. ".env" was replaced from outside/);
    assert.ok(!(await result).output.includes(reversed(value)));
  });

  test("so does a secret file that the user makes, and a protected one that is replaced", async (t) => {
    const space = new CommandSpace(t, { "AGENTS.md": "" });
    const { engine, run } = inEditor(space);
    const first = await space.pause(run, "true", "true");
    engine.noteUserActs([space.put(".env", "A=1\n")]);
    assert.match(warningsOf(await first.result), /stopped\. ".env" was made from outside/);
    const second = await space.pause(run, "true", "true");
    fs.renameSync(space.put("../new", ""), space.path("AGENTS.md"));
    assert.match(warningsOf(await second.result), /stopped\. "AGENTS.md" was replaced/);
  });
});

describe("what a command plants", ON_LINUX, () => {
  test("it is taken away while the command runs, ignored or not, and kept in the journal", async (t) => {
    const space = new CommandSpace(t, { ".gitignore": "out\n", ".cordonreadonly": "*.sql\n" });
    const planted = [
      "AGENTS.md",
      "out/a/.vscode",
      "sub/.cordonignore",
      "sub/.git",
      "a.sql",
      ".github/workflows",
    ];
    const plant = `echo orders > AGENTS.md; touch a.sql; mkdir -p /tmp/a/.vscode sub out x/workflows; mv /tmp/a out
      echo '*' > sub/.cordonignore; echo 'gitdir: x' > sub/.git; mv x .github`;
    const agent = space.runner(["write"]);
    const goOn = await space.pause(agent.run, plant, "echo > sub/fine");
    await until(() => !planted.some((path) => space.has(path)));
    const result = await goOn();
    assert.deepEqual(filesOf(result), ["create sub/fine"]);
    for (const path of planted)
      assert.ok(warningsOf(result).includes(`"${path}" was taken away`), path);

    await agent.ok("undo", {});
    assert.match(space.cli(["undo"]).stdout + space.cli(["undo"]).stderr, /no change left/);
    assert.ok(!space.has("AGENTS.md"));
    const taken = space
      .audit()
      .find(({ event, files }) => event === "taken_away" && files.includes("delete AGENTS.md"));
    assert.equal((await agent.call("undo", { change_id: taken.change_id })).success, false);
    assert.equal(space.cli(["undo", taken.change_id]).status, 0);
    assert.equal(space.text("AGENTS.md"), "orders\n");
  });

  test("a guarded link is put back", async (t) => {
    const space = new CommandSpace(t, { "docs/ai.md": "one" });
    fs.symlinkSync("docs/ai.md", space.path("CLAUDE.md"));
    fs.symlinkSync("../nowhere", space.path(".env"));
    const before = project(space);
    const result = await space
      .runner()
      .run("echo x > docs/ai.md; rm CLAUDE.md .env; echo x > CLAUDE.md");
    assert.deepEqual(project(space), before);
    assert.match(warningsOf(result), /"CLAUDE.md" is guarded, and was put back/);
  });

  test("a link that it swaps in does not lead the watch outside", async (t) => {
    const space = new CommandSpace(t, { "../other/AGENTS.md": "one", "../other/.vscode/a": "one" });
    const before = space.snapshot(space.path("../other"));
    space.put(
      "swap.cjs",
      `const fs = require("fs");
      fs.mkdirSync("real"); fs.symlinkSync("../other", "link");
      for (const end = Date.now() + 1500; Date.now() < end; ) {
        try { fs.writeFileSync("real/AGENTS.md", ""); fs.symlinkSync("../../other/.vscode", "real/.vscode"); } catch {}
        for (const name of ["real", "link"]) { fs.renameSync(name, "x"); fs.renameSync("x", name); }
      }`,
    );
    assert.equal((await space.runner().run("node swap.cjs")).exit_code, 0);
    assert.deepEqual(space.snapshot(space.path("../other")), before);
    assert.ok(!space.has("real/AGENTS.md"));
  });
});

describe("the end of a command", ON_LINUX, () => {
  const stubborn = (sleep) =>
    `echo > a; (trap '' TERM HUP; setsid ${sleep.command} > /dev/null 2>&1 &)`;

  test("its own end, its time, a cancellation and a pause each end every process", async (t) => {
    const space = new CommandSpace(t);
    const sleep = markedSleep();
    const cancelFlag = newCancelFlag();
    const endings = [
      [space.runner().run, (goOn) => goOn(), 0],
      [(line) => space.runner().run(line, { timeout_seconds: 2 }), () => undefined, 137],
      [inEditor(space, ["run"], cancelFlag).run, () => cancel(cancelFlag), 137],
      [space.runner().run, () => space.cli(["pause"]), 137],
    ];
    for (const [run, end, exit_code] of endings) {
      const goOn = await space.pause(run, stubborn(sleep), "true");
      await until(() => sleep.count() === 1);
      end(goOn);
      const result = await goOn.result;
      assert.deepEqual([result.exit_code, sleep.count()], [exit_code, 0]);
      assert.equal(space.cli(["undo", result.change_id]).status, 0);
      assert.ok(!space.has("a"));
    }
  });

  test("so does Cordon's death, and the next call journals its change and no later one", async (t) => {
    const space = new CommandSpace(t, { old: "one\n", users: "one\n" });
    const sleep = markedSleep();
    const agent = withRun(space.process(["--allow", "run"]));
    const start = (command) => agent.call("run", { command });
    const goOn = await space.pause(
      start,
      `${stubborn(sleep)}; rm old`,
      "touch AGENTS.md; sleep 600",
    );
    await until(() => sleep.count() === 1);
    agent.child.kill("SIGSTOP");
    void goOn();
    await until(() => space.has("AGENTS.md"));
    agent.child.kill("SIGKILL");
    await once(agent.child, "exit");
    await until(() => sleep.count() === 0);
    await setTimeout(1000);
    space.put("users", "two\n");
    space.put("CLAUDE.md", "the user's");

    const [{ change_id, files }] = JSON.parse(space.cli(["changes", "--json"]).stdout).changes;
    assert.deepEqual(filesOf({ files }), ["create a", "delete old"]);
    assert.deepEqual([space.has("AGENTS.md"), space.has("CLAUDE.md")], [false, true]);
    assert.ok(warningsOf(await space.agent().ok("ls")).includes(change_id));
    assert.equal(space.cli(["undo"]).status, 0);
    assert.deepEqual(
      [space.text("old"), space.text("users"), space.has("a")],
      ["one\n", "two\n", false],
    );
    assert.ok(
      !fs.readdirSync(space.home, { recursive: true }).some((path) => path.includes("running")),
    );
  });
});
