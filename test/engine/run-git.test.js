/** The real git, inside the sandbox. */

import assert from "node:assert/strict";
import * as fs from "node:fs";
import { describe, test } from "node:test";
import { CommandSpace, COMMIT, madeUp, ON_LINUX, warningsOf } from "../support/sandbox.js";
import { git } from "../support/space.js";

const AS_TEST = ["-c", "user.name=Test", "-c", "user.email=t@example.com"];

/** A repository with a tracked key, an env file that is not ignored, and a commit. */
function repository(t, files = {}) {
  const space = new CommandSpace(t, { "a.txt": "one\n", "test/key.pem": "key\n", ...files });
  space.commit();
  space.put("my [dev] .env", "A=1\n");
  return space;
}

/** All in `.git` that could make git run something. */
function settingsOf(space) {
  const isState = (path) => /(^|\/)(objects|refs|logs|index|[A-Z_]+)(\/|$)/.test(path);
  const all = Object.entries(space.snapshot(space.path(".git")));
  return Object.fromEntries(all.filter(([path]) => !isState(path)));
}

describe("git without its grant", ON_LINUX, () => {
  test("status, diff and log work, and pass over what is hidden", async (t) => {
    const space = repository(t);
    space.put("a.txt", "two\n");
    const before = space.snapshot(space.path(".git"));
    const result = await space
      .runner()
      .run("git status -s; git diff --name-only; git log --format=%s; git add a.txt");
    assert.match(result.output, /^ M a.txt\na.txt\nFirst\nfatal/);
    assert.match(warningsOf(result), /the grant `git`/);
    assert.deepEqual(space.snapshot(space.path(".git")), before);
  });

  test("the objects are hidden if it tracks a denied file or a credential in an env file", async (t) => {
    const denied = { ".cordonignore": "private/\n", "private/a": "x" };
    const cases = [
      [denied, true],
      [denied, true, (space) => fs.rmSync(space.path("private"), { recursive: true })],
      [{ ".env": `API_KEY=${madeUp()}\n` }, true],
      [{ ".env": "PORT=3000\n" }, false],
      [{}, true, (space) => space.git("update-index", "--split-index")],
      [{}, false, (space) => space.git("update-index", "--index-version", "4")],
      [{}, false, (space) => fs.rmSync(space.path("a.txt"))],
    ];
    for (const [files, isHidden, then] of cases) {
      await t.test(`${Object.keys(files)} ${then ?? ""}`, async (t) => {
        const space = repository(t, files);
        then?.(space);
        const result = await space.runner().run("git show HEAD:a.txt");
        assert.equal(result.output !== "one\n", isHidden);
        assert.equal(/history is hidden.*grant `git`/.test(warningsOf(result)), isHidden);
      });
    }
  });

  test("a .git that names another project's shows nothing of that", async (t) => {
    const space = new CommandSpace(t, {
      "../other/a": "private\n",
      ".git": "gitdir: ../other/.git\n",
    });
    for (const args of [
      ["init", "-q"],
      ["add", "a"],
      [...AS_TEST, "commit", "-qm", "x"],
    ])
      git(space.path("../other"), ...args);
    assert.doesNotMatch((await space.runner(["git"]).run("git show HEAD:a")).output, /private/);
  });
});

describe("git with its grant", ON_LINUX, () => {
  test("add -A and commit record no hidden file as new, changed or gone", async (t) => {
    const space = repository(t, { ".cordonignore": "private/\n", "private/a": "x" });
    space.put("../user/.gitconfig", "[user]\n\tname = Someone\n\temail = someone@example.com\n");
    space.put("../user/.config/git/ignore", "*.swp\n");
    space.put("private/new", "x");
    const result = await space
      .runner(["git"])
      .run("touch a.swp; git mv a.txt test/b; git add -A && git commit -qm Second");
    assert.equal(result.output, "");
    assert.equal(
      space.git("show", "--no-renames", "--name-status", "--format=%an"),
      "Someone\n\nD\ta.txt\nA\ttest/b\n",
    );
    assert.equal(space.git("status", "-s"), '?? a.swp\n?? "my [dev] .env"\n?? private/new\n');
    assert.doesNotMatch(space.git("ls-files", "-t"), /^S/m);
    space.git("fsck");
  });

  test("nor is one recorded where the command insists", async (t) => {
    const space = repository(t);
    const tries = [
      "git add -f *.env",
      "git rm -q --sparse --cached test/key.pem",
      "git read-tree HEAD; git add -u",
    ];
    for (const line of tries) {
      const result = await space.runner(["git"]).run(`${line}; ${COMMIT} Second`);
      assert.match(warningsOf(result), /not kept, since it would record a hidden file/, line);
      assert.equal(space.git("log", "--format=%s") + space.git("diff", "--cached"), "First\n");
    }
  });

  test("branches, a stash and packing last from one command to the next", async (t) => {
    const space = repository(t);
    const agent = space.runner(["git"]);
    const steps = [
      `git switch -qc a/b && echo two > a.txt && git add -A && ${COMMIT} Second`,
      "git switch -q main && git merge -q a/b && git branch -m a/b c && git branch -qd c",
      "git branch a && echo three > a.txt && git -c user.name=a -c user.email=a@example.com stash -q",
      "git pack-refs --all && git stash pop -q",
    ];
    for (const step of steps) {
      const result = await agent.run(step);
      assert.deepEqual([result.output, warningsOf(result)], ["", ""], step);
    }
    assert.equal(space.git("log", "--format=%s%d"), "Second (HEAD -> main, a)\nFirst\n");
    assert.deepEqual([space.text("a.txt"), space.git("stash", "list")], ["three\n", ""]);
  });

  test("nothing that could make the user's git run code is kept, in a submodule either", async (t) => {
    const space = repository(t, { "../library/l": "l" });
    for (const args of [
      ["init", "-q"],
      ["add", "l"],
      [...AS_TEST, "commit", "-qm", "x"],
    ])
      git(space.path("../library"), ...args);
    space.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", "../library", "sub");
    const before = settingsOf(space);
    const files =
      "config config.worktree commondir hooks/pre-commit info/attributes rebase-merge/git-rebase-todo sequencer/todo worktrees/a/commondir modules/b/config";
    const result = await space.runner(["git"]).run(
      `(cd sub; echo m > l; git add l; ${COMMIT} Inner); git add sub; ${COMMIT} Outer
       for git in .git .git/modules/sub; do for file in ${files}; do
         mkdir -p $(dirname $git/$file); rm -f $git/$file; echo planted > $git/$file; done
         mv $git/hooks $git/moved; ln -s ../config $git/logs/link; done; mv .git/modules .git/other; echo x > sub/.git`,
    );
    assert.deepEqual(settingsOf(space), before);
    assert.ok(!space.has(".git/logs/link"));
    assert.equal(
      space.git("log", "-1", "--format=%s") + space.git("-C", "sub", "log", "-1", "--format=%s"),
      "Outer\nInner\n",
    );
    assert.match(warningsOf(result), /rebase.*within one command[^]*settings lasts only/);
  });

  test("a switch that cannot update a guarded file says so, and a stash without the grant names it", async (t) => {
    for (const file of ["AGENTS.md", "CLAUDE.md"]) {
      const space = repository(t, { "AGENTS.md": "one" });
      space.git("switch", "-qc", "other");
      space.git("add", space.put(file, "two"));
      space.git(...AS_TEST, "commit", "-qm", "Other");
      space.git("switch", "-q", "main");
      assert.match(
        warningsOf(await space.runner(["git"]).run("git switch other")),
        /`git restore`/,
      );
      assert.match(warningsOf(await space.runner().run("echo > a.txt; git stash")), /grant `git`/);
    }
  });

  test("a new submodule is not staged, since git would heed its settings", async (t) => {
    const space = repository(t);
    const inner = `git init -q node_modules/x; cd node_modules/x; ${COMMIT} x --allow-empty; cd -`;
    const result = await space.runner(["git"]).run(`${inner}; git add -f node_modules/x`);
    assert.match(warningsOf(result), /only the user can add a submodule/);
    assert.doesNotMatch(space.git("ls-files"), /node_modules/);
  });

  test("what the user stages or commits meanwhile is never written over", async (t) => {
    const space = repository(t, { ".gitignore": "node_modules\n" });
    const agent = space.runner(["git"]);
    const looking = await space.pause(agent.run, "true", "touch a.txt; git status");
    space.git("add", space.put("staged", ""));
    await looking();
    assert.match(space.git("status", "-s"), /^A {2}staged/);

    const committing = await space.pause(agent.run, `${COMMIT} Agent`, "true");
    space.git(...AS_TEST, "commit", "-qm", "User");
    assert.match(warningsOf(await committing()), /not kept, since another git changed/);
    assert.equal(space.git("log", "--format=%s"), "User\nFirst\n");
  });

  test("it works in a linked worktree, a subfolder, and a repository of SHA-256 with no commit", async (t) => {
    const space = repository(t, { "app/a": "one\n" });
    space.git("worktree", "add", "-q", "../tree");
    const fresh = space.path("../fresh");
    space.put("../fresh/.env", "A=1\n");
    git(fresh, "init", "-q", "--object-format=sha256");
    for (const [path, changed] of [
      [space.path("../tree"), "new"],
      [space.path("app"), "app/new"],
      [fresh, "new"],
    ]) {
      const result = await space
        .runner(["git"], { roots: [{ path }] })
        .run(`echo > new; git add -A; ${COMMIT} Next`);
      assert.deepEqual([result.output, warningsOf(result)], ["", ""]);
      assert.equal(git(path, "show", "--name-status", "--format="), `A\t${changed}\n`);
    }
    const below = await space
      .runner([], { roots: [{ path: space.path("app") }] })
      .run("git show HEAD:a.txt");
    assert.match(warningsOf(below), /tracks files outside the workspace/);
  });
});
