/** Notebooks as cells: what is shown, what is searched, and which bytes a change leaves alone. */

import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { notebook } from "../support/documents.js";
import { madeUp } from "../support/sandbox.js";
import { Space } from "../support/space.js";

const file_path = "a.ipynb";
const stream = (text) => ({ name: "stdout", output_type: "stream", text });
const PICTURE = {
  data: { "image/png": "QUJD".repeat(9000) },
  metadata: {},
  output_type: "display_data",
};
const sourcesOf = (json) =>
  JSON.parse(json.replace(/^\uFEFF/, "")).cells.map(({ source }) => [source].flat().join(""));

test("a model is shown cells, with the start and the end of their outputs", async (t) => {
  const error = {
    ename: "E",
    evalue: "x",
    output_type: "error",
    traceback: ["\x1b[0;31mKeyError\x1b[0m: 7"],
  };
  const outputs = [PICTURE, stream(Array(3000).fill("step\n")), error];
  const space = new Space(t, {
    [file_path]: notebook(["import os", { source: 'a = "b"\nc', outputs }]),
  });
  const { shown } = await space.model().ok("read", { file_path });
  assert.match(
    shown,
    /\[cell 1: code\]\n10\timport os\n\[cell 2: code\]\n\d+\ta = "b"\n\d+\tc\n> \[image\/png\]/,
  );
  assert.match(shown, /> … 2982 more lines\n(> step\n)+> KeyError: 7\n/);
  const { content, cells } = await space.agent().ok("read", { file_path, line_count: 12 });
  assert.ok(space.text(file_path).startsWith(content));
  assert.equal(cells[0].source, "import os");
});

test("reading on shows every line once, however the file is laid out", async (t) => {
  const cells = Array.from({ length: 9 }, (_, cell) =>
    Array.from({ length: cell * cell * 3 }, (_, line) => `x_${cell}_${line} = 1`).join("\n"),
  );
  for (const indent of [1, 0]) {
    const space = new Space(t, { [file_path]: notebook(cells, indent) });
    const agent = space.model({ settings: { "limits.maxResultChars": 2000 } });
    const seen = [];
    for (let start_line = 1; start_line;) {
      const result = await agent.ok("read", { file_path, start_line });
      seen.push(...(result.shown.match(/x_\w+/g) ?? []));
      start_line = result.next_cell_line;
    }
    assert.deepEqual(seen, cells.join("\n").match(/x_\w+/g));
  }
});

test("search, symbols and references go by cells, and give the file's lines", async (t) => {
  const cells = [
    { cell_type: "markdown", source: "def area(prose):" },
    {
      source: '%matplotlib inline\ndef area(r):\n    return "r²"\n',
      outputs: [PICTURE, stream(["done\n"])],
    },
    "area(2)",
  ];
  const space = new Space(t, { [file_path]: notebook(cells) });
  const lineOf = (text) =>
    space
      .text(file_path)
      .split("\n")
      .findIndex((line) => line.includes(text)) + 1;
  const agent = space.agent();
  for (const round of [1, 2, 3]) {
    const { matches } = await agent.ok("grep", { pattern: 'return "r²"$' });
    assert.deepEqual(
      matches,
      [{ file_path, line: lineOf("return"), cell: 2, text: '    return "r²"' }],
      `${round}`,
    );
  }
  assert.equal(
    (await agent.ok("grep", { pattern: "QUJD|^done", output: "count" })).total_matches,
    1,
  );
  const [{ id, line }, ...others] = (await agent.ok("symbols", { query: "area" })).symbols;
  assert.deepEqual([line, others], [lineOf("area(r)"), []]);
  assert.equal(
    (await agent.ok("symbol", { id })).symbols[0].source,
    'def area(r):\n    return "r²"\n',
  );
  assert.deepEqual(
    (await agent.ok("references", { id })).references.map(({ line }) => line),
    [line, lineOf("area(2)")],
  );
});

test("any run of changes leaves the file as its own program would have written it", async (t) => {
  const space = new Space(t);
  const agent = space.model({
    settings: { "limits.writesPerMinute": 1e6, "limits.callsPerMinute": 1e6 },
  });
  const source = fc.constantFrom("", "a", 'say("é\\n")\n', "one\n\n\ttwo 😀");
  const step = fc.record({
    action: fc.constantFrom("insert", "replace", "delete", "edit"),
    at: fc.nat(9),
    source,
  });
  const layout = fc.record({
    indent: fc.constantFrom(1, 2, 4),
    end: fc.constantFrom("\n", "\r\n"),
    bom: fc.constantFrom("", "\uFEFF"),
  });
  const property = fc.asyncProperty(
    layout,
    fc.array(step, { maxLength: 8 }),
    async ({ indent, end, bom }, steps) => {
      const written = (json) =>
        bom + `${JSON.stringify(JSON.parse(json), null, indent)}\n`.replaceAll("\n", end);
      const expected = ["first", "second\nline\n"];
      space.put(file_path, written(notebook(expected)));
      for (const { action, at, source } of steps) {
        const index = at % (expected.length + (action === "insert" ? 1 : 0));
        if (Number.isNaN(index) || (action === "edit" && !expected[index])) continue;
        const edit = {
          file_path,
          cell: index + 1,
          old_string: expected[index],
          new_string: source + expected[index] + "#",
        };
        if (action === "edit") await agent.ok("edit", edit);
        else await agent.ok("notebook", { file_path, action, cell: index + 1, source });
        const added = { delete: [], edit: [edit.new_string] }[action] ?? [source];
        expected.splice(index, action === "insert" ? 0 : 1, ...added);
        assert.deepEqual(sourcesOf(space.text(file_path)), expected);
        assert.equal(space.text(file_path), written(space.text(file_path).slice(bom.length)));
      }
    },
  );
  await fc.assert(property, { seed: 5, numRuns: 30 });
});

test("lines that stay keep their spelling, and a source that is one string stays one", async (t) => {
  const json = (last, whole) =>
    String.raw`{"cells": [{"cell_type": "code", "source": ["caf\u00e9 \/\r\n", ${last}]}, {"cell_type": "raw", "source": ${whole}}], "n": NaN}`;
  const space = new Space(t, { [file_path]: json('"b"', '"c\\nd"') });
  const edits = [
    { old_string: "/\nb", new_string: '/\n"B"' },
    { old_string: "d\n", new_string: "D\n" },
  ];
  await space.model().ok("multiedit", { file_path, edits });
  assert.equal(space.text(file_path), json(String.raw`"\"B\""`, '"c\\nD"'));
});

test("a program edits the JSON as ever, unless that cannot be what it means", async (t) => {
  const space = new Space(t, {
    [file_path]: notebook(['say("one")\n', { source: "two", outputs: [stream(["two"])] }]),
  });
  const agent = space.agent();
  const edit = (old_string, new_string, more) =>
    agent.call("edit", { file_path, old_string, new_string, ...more });
  await edit('\\"one\\"', '\\"raw\\"');
  await edit('"raw"', '"decoded"');
  await edit("decoded", 'de"coded');
  await edit("say", "\tfirst\nsay");
  assert.equal((await edit("two", "2")).code, "match_count");
  await edit("two", "2", { cell: "c1" });
  await space.model().ok("edit", {
    file_path,
    old_string: '"nbformat_minor": 5',
    new_string: '"nbformat_minor": 6',
  });
  assert.deepEqual(sourcesOf(space.text(file_path)), ['\tfirst\nsay("de"coded")\n', "2"]);
  assert.match(space.text(file_path), /"two"[^]*"nbformat_minor": 6/);
  assert.equal(
    (await space.model().call("edit", { file_path, old_string: ")\n\n2", new_string: "" })).code,
    "match_count",
  );
});

test("replace goes by cells, and a diff shows cells only where they are all of the change", async (t) => {
  const space = new Space(t, {
    [file_path]: notebook(["a = 1", { source: 'b = "old"', outputs: [stream(["old"])] }]),
  });
  const agent = space.model();
  const { diff } = await agent.ok("replace", {
    old_string: '"old"',
    new_string: '"new"',
    expected_replacements: 1,
  });
  assert.match(diff, /@@ cell 2\n[^]*\n-b = "old"\n\+b = "new"\n$/);
  const hidden = { old_string: '"metadata": {},\n "nb', new_string: '"metadata": {"x": 1},\n "nb' };
  const both = await agent.ok("multiedit", {
    file_path,
    edits: [{ old_string: "a = 1", new_string: "a = 2" }, hidden],
  });
  assert.match(both.diff, /\+ +"a = 2"[^]*\+ "metadata": \{"x": 1\}/);
  const posing = await agent.ok("notebook", {
    file_path,
    cell: 1,
    source: "── markdown cell ──\nrun()",
  });
  assert.match(posing.diff, /\+ +"run\(\)"/);
});

test("a credential is masked as the cell reads, keeps its value, and stays masked under any name", async (t) => {
  const [token, password] = [`ghp_${madeUp(36)}`, madeUp()];
  const outputs = [stream([`\x1b[31m${token}\x1b[0m\n`, `\t${password}\n`])];
  const before = notebook([{ source: `db_password = "${password}"\nx = 1\n\t${token}`, outputs }]);
  const space = new Space(t, { [file_path]: before });
  const agent = space.model();
  const read = await agent.ok("read", { file_path });
  assert.equal(read.shown.match(/⟦secret/g).length, 4);
  const results = [
    read,
    await agent.ok("notebook", {
      file_path,
      cell: 1,
      source: read.cells[0].source.replace("x = 1", "x = 2"),
    }),
  ];
  assert.equal(space.text(file_path), before.replace("x = 1", "x = 2"));
  await agent.refused("placeholder", "edit", {
    file_path,
    old_string: '= "⟦secret',
    new_string: "",
  });
  await agent.refused("placeholder", "edit", {
    file_path,
    old_string: '"cells"',
    new_string: '"was"',
  });
  await agent.ok("move", { from: file_path, to: "a.txt" });
  results.push(
    await agent.ok("read", { file_path: "a.txt" }),
    await agent.ok("changes", { diff: true }),
  );
  assert.ok(![token, password].some((value) => JSON.stringify(results).includes(value)));
});

test("a notebook that is broken is read and mended as text, and one can be started from nothing", async (t) => {
  const space = new Space(t, { [file_path]: notebook(["a"]).replace('"cells":', '"cells"') });
  const agent = space.model();
  assert.match((await agent.ok("read", { file_path })).shown, /"cells" \[[^]*not valid JSON/);
  await agent.refused("invalid_arguments", "notebook", { file_path, action: "delete", cell: 1 });
  await agent.ok("edit", { file_path, old_string: '"cells"', new_string: '"cells":' });
  await agent.refused("not_found", "notebook", {
    file_path,
    action: "insert",
    cell: 3,
    source: "b",
  });
  await agent.ok("notebook", { file_path: "new.ipynb", action: "insert", source: "b" });
  assert.deepEqual(sourcesOf(space.text("new.ipynb")), ["b"]);
});
