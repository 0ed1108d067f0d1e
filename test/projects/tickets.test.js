/**
 * Everyday tickets on real projects, finished with Cordon's tools alone. Each step uses only what an
 * earlier one showed. Each test reports its calls, and the characters that a model would read.
 */

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import * as fs from "node:fs";
import { test } from "node:test";
import { OTHER_SOURCES, PROJECTS, setUpProject } from "../../scripts/setup/projects.ts";
import { madeUp } from "../support/sandbox.js";
import { Space } from "../support/space.js";

const PYTEST = ".venv/bin/python -B -m pytest -q -p no:cacheprovider";

/** The body gets a copy of the project, and a function that makes a call and gives what is shown. */
function ticket(name, project, body) {
  test(name, async (t) => {
    const space = new Space(t);
    fs.cpSync(setUpProject(project), space.root, { recursive: true, verbatimSymlinks: true });
    const agent = space.model({ grants: ["write", "run", "env"] });
    const texts = [];
    const call = async (tool, args) => {
      texts.push((await agent.ok(tool, args)).shown);
      return texts.at(-1);
    };
    const outside = (command) => execSync(command, { cwd: space.root, encoding: "utf8" });
    await body(call, space, outside);
    t.diagnostic(`${texts.length} calls, ${texts.join("").length} characters`);
  });
}

ticket(
  "add a setting with its environment variable",
  OTHER_SOURCES.server,
  async (call, space, outside) => {
    space.put(".env", `NODE_HTTP_SERVER_PASSWORD=${madeUp()}\n`);
    const found = await call("grep", { pattern: "timeout", path: "bin" });
    const [old_string] = /timeout: argv\.t/.exec(found);
    const new_string = `${old_string} ?? Number(process.env.NODE_HTTP_SERVER_TIMEOUT ?? 120)`;
    await call("edit", { file_path: "bin/http-server", old_string, new_string });
    await call("env", { file_path: ".env", set: { NODE_HTTP_SERVER_TIMEOUT: "45" } });
    const started = "timeout 3 node bin/http-server -a 127.0.0.1 -p 0 --no-color || true";
    const shown = await call("run", { command: `NODE_HTTP_SERVER_TIMEOUT=45 ${started}` });
    assert.match(shown, /Starting up/);
    assert.equal(outside("node --env-file=.env -p process.env.NODE_HTTP_SERVER_TIMEOUT"), "45\n");
    assert.ok(space.text("bin/http-server").includes(new_string));
  },
);

ticket(
  "rename a method that shares its name",
  OTHER_SOURCES.commander,
  async (call, space, outside) => {
    const found = await call("references", { id: "lib/argument.js::Argument.choices#method" });
    const [, line] = /typings\/index.d.ts\n(\d+) \(in Argument\./.exec(found);
    const around = await call("read", {
      file_path: "typings/index.d.ts",
      start_line: line - 3,
      line_count: 4,
    });
    const context = [...around.matchAll(/^\d+\t(.*)$/gm)].map(([, text]) => text);
    const declaration = context.pop();
    const patch = [
      "*** Begin Patch",
      "*** Update File: lib/argument.js",
      "-  choices(values) {",
      "+  allowed(values) {",
      "*** Update File: typings/index.d.ts",
      ...context.map((text) => ` ${text}`),
      `-${declaration}`,
      `+${declaration.replace("choices", "allowed")}`,
      "*** End Patch",
    ];
    await call("patch", { patch: patch.join("\n") });
    const probe =
      "c = require('./'); [c.Argument, c.Option].map((k) => 'allowed' in k.prototype).join()";
    assert.equal(outside(`node -p "${probe}"`), "true,false\n");
    assert.match(
      space.text("typings/index.d.ts"),
      /class Argument[^]* allowed\([^]*class Option[^]* choices\(/,
    );
  },
);

ticket("move a module", PROJECTS.python, async (call) => {
  for (const ending of ["py", "pyi"])
    await call("move", {
      from: `more_itertools/recipes.${ending}`,
      to: `more_itertools/classic.${ending}`,
    });
  const change = {
    old_string: String.raw`(from \.|more_itertools\.|import |p = )recipes\b`,
    new_string: "$1classic",
    regex: true,
  };
  const [, expected_replacements] = /expected_replacements=(\d+)/.exec(
    await call("replace", change),
  );
  await call("replace", { ...change, expected_replacements });
  assert.match(await call("run", { command: `${PYTEST} tests/test_recipes.py` }), /\d+ passed/);
});

ticket("mend a failing test", PROJECTS.python, async (call, space) => {
  const path = "more_itertools/more.py";
  const sound = space.text(path);
  space.put(
    path,
    sound.replace("compress(repeat(1), zip(iterable))", "compress(repeat(2), zip(iterable))"),
  );
  const command = `${PYTEST} --tb=line tests/test_more.py -k Ilen`;
  const [, name] = /FAILED .*::test_(\w+)/.exec(await call("run", { command }));
  const [id] = /\S+#function/.exec(await call("symbols", { query: name, max_results: 1 }));
  const [old_string] = /repeat\(2\), zip/.exec(await call("symbol", { id }));
  await call("edit", { file_path: path, old_string, new_string: "repeat(1), zip" });
  assert.match(await call("run", { command }), /\n1 passed/);
  assert.equal(space.text(path), sound);
});

ticket("delete a folder", PROJECTS.make, async (call, space) => {
  assert.match(await call("delete", { file_path: "contrib", recursive: true }), /with \d\d+ files/);
  assert.ok(!fs.existsSync(space.path("contrib")));
});

ticket("change a notebook's cell", OTHER_SOURCES.nbformat, async (call, space, outside) => {
  const paths = ["tests/test4.ipynb", "tests/test4.5.ipynb"];
  for (const file_path of paths) {
    const [old_string] = /print\("hello"\)/.exec(await call("read", { file_path }));
    await call("edit", {
      file_path,
      old_string,
      new_string: 'name = "wörld"\nprint(f"hello {name}")',
    });
    await call("notebook", { file_path, action: "insert", cell: 2, source: "import os\n" });
    await call("notebook", { file_path, cell: 1, cell_type: "code" });
    await call("notebook", { file_path, cell: 8, cell_type: "markdown" });
  }
  const validation =
    "import json, sys, nbformat; [nbformat.validate(json.load(open(p))) for p in sys.argv[1:]]";
  outside(`.venv/bin/python -W error -c '${validation}' ${paths.join(" ")}`);
  assert.match(space.text(paths[1]), /"name = \\"wörld\\"\\n",\n {4}"print/);
});

ticket("answer from a PDF", PROJECTS.make, async (call) => {
  const [file_path] = /\S+\.pdf/.exec(await call("glob", { pattern: "*crc*.pdf" }));
  assert.match(await call("read", { file_path, pages: "1" }), /in 1.2 CPU cycles per byte/);
});

ticket("find the last error in a large log", PROJECTS.python, async (call, space, outside) => {
  const run = outside(`${PYTEST} -vv tests/test_recipes.py`);
  const runs = run.repeat(15e6 / run.length);
  space.put("ci.log", `${runs}ERROR: the first\n${runs}ERROR: the disk is full\n${run}`);
  const found = await call("grep", { pattern: "^ERROR", path: "ci.log", case_sensitive: true });
  const [, line] = /(\d+):ERROR.*\n<\//.exec(found);
  assert.match(
    await call("read", { file_path: "ci.log", start_line: line - 5, line_count: 10 }),
    /the disk is full/,
  );
});

ticket("review and take back the last task", PROJECTS.python, async (call, space) => {
  await call("write", { file_path: "NOTES.md", content: "An earlier task\n" });
  const before = space.snapshot(space.root);
  await call("move", { from: "docs/testing.rst", to: "docs/guides/testing.rst" });
  await call("edit", {
    file_path: "docs/toctree.rst",
    old_string: "testing",
    new_string: "guides/testing",
  });
  await call("delete", { file_path: "requirements", recursive: true });
  const review = await call("changes", { diff: true });
  assert.match(review, /rename to docs\/guides\/testing.rst[^]*\+ +guides\/testing/);
  await call("undo", { since: /(\w+) move:/.exec(review)[1] });
  assert.deepEqual(space.snapshot(space.root), before);
});
