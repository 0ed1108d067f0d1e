const assert = require("node:assert/strict");
const vscode = require("vscode");
const { call, onDisk, put, set, uri } = require("./window.cjs");

const FILES = {
  "tsconfig.json": "{}\n",
  "argument.ts":
    "/* 😀 */ export class Argument { choices() {} }\r\nexport class Option { choices() {} }\r\n",
  "one.ts":
    'import { Argument, Option } from "./argument";\nnew Option().choices();\nnew Argument().choices();\n',
  "two.ts":
    '// choices\nimport { Argument } from "./argument";\nexport const use = () => new Argument().choices();\n',
};

function project(folder) {
  for (const [name, text] of Object.entries(FILES)) put(`${folder}/${name}`, text);
  return () => Object.keys(FILES).map((name) => onDisk(`${folder}/${name}`));
}

suite("TypeScript's language server", () => {
  test("rename changes three files and not the method of the same name, and is undone", async () => {
    const texts = project("renamed");
    const id = "tidy-shop/renamed/argument.ts::Argument.choices#method";
    const found = await call("references", { id });
    assert.equal(found.exact, true);
    assert.deepEqual(
      found.references.map(({ line }) => line),
      [1, 3, 3],
    );
    assert.match(found.references[2].symbol, /two.ts::use#/);

    const renamed = await call("rename", { id, new_name: "allowed" });
    assert.equal(renamed.files?.length, 3, JSON.stringify(renamed));
    const expected = Object.values(FILES).map((text) =>
      text.replace(/(Argument(?: \{ |\(\)\.))choices/, "$1allowed"),
    );
    assert.deepEqual(texts(), expected);

    // The editor has not yet heard of the change that has just been written.
    const again = await call("rename", { id: id.replace("choices", "allowed"), new_name: "taken" });
    assert.equal(again.replacements_made, 3, JSON.stringify(again));
    assert.ok((await call("undo", { since: renamed.change_id })).success);
    assert.deepEqual(texts(), Object.values(FILES));
  });

  test("a rename that would touch a hidden file changes nothing, and does not name it", async () => {
    const texts = project("hidden");
    await set("deny", ["two.ts"]);
    const named = { file_path: "tidy-shop/hidden/one.ts", line: 3, name: "choices" };
    const refused = await call("rename", { ...named, new_name: "allowed" });
    const found = await call("references", named);
    assert.equal(refused.code, "denied");
    assert.equal(found.references.length, 2);
    assert.doesNotMatch(JSON.stringify([refused, found]), /two\.ts/);
    assert.deepEqual(texts(), Object.values(FILES));
  });
});

suite("a notebook with unsaved typing", () => {
  test("is read and changed in the editor, and keeps its outputs", async () => {
    const file_path = "typed.ipynb";
    const outputs = [{ name: "stdout", output_type: "stream", text: ["hello\n"] }];
    const cell = {
      cell_type: "code",
      execution_count: 1,
      id: "a",
      metadata: {},
      outputs,
      source: ["x = 1"],
    };
    const saved = `${JSON.stringify({ cells: [cell], metadata: {}, nbformat: 4, nbformat_minor: 5 }, null, 1)}\n`;
    put(file_path, saved);
    const notebook = await vscode.workspace.openNotebookDocument(uri(file_path));
    await vscode.window.showNotebookDocument(notebook);
    const typing = new vscode.WorkspaceEdit();
    typing.insert(notebook.cellAt(0).document.uri, new vscode.Position(0, 0), "mine = 0\n");
    await vscode.workspace.applyEdit(typing);
    const ok = async (tool, args) => {
      const result = await call(tool, { file_path, ...args });
      assert.ok(result.success, JSON.stringify(result));
      return result;
    };
    const sources = () => notebook.getCells().map(({ document }) => document.getText());

    const [shown] = (await ok("read")).cells;
    assert.deepEqual([shown.source, shown.outputs], ["mine = 0\nx = 1", "hello\n"]);
    await ok("edit", { old_string: "x = 1", new_string: 'x = "2"' });
    await ok("notebook", { action: "insert", cell: 1, cell_type: "markdown", source: "# Title" });
    assert.deepEqual(sources(), ["# Title", 'mine = 0\nx = "2"']);
    await ok("notebook", { action: "delete", cell: 2 });
    await ok("undo", { file_path: undefined });
    assert.equal(onDisk(file_path), saved);

    await notebook.save();
    const { cells } = JSON.parse(onDisk(file_path));
    // VS Code itself clears the count of a cell that is typed in.
    assert.deepEqual(
      { ...cells[1], execution_count: 1 },
      { ...cell, source: ["mine = 0\n", 'x = "2"'] },
    );
    assert.equal(cells[0].cell_type, "markdown");
  });
});
