const assert = require("node:assert/strict");
const vscode = require("vscode");
const { call, onDisk, put, set, typeInto, untilTheEnd, uri } = require("./window.cjs");

suite("documents", () => {
  test("reads, searches and changes go to the unsaved text, and the editor's undo takes a change back", async () => {
    const file_path = "typed.txt";
    put(file_path, "one\r\n");
    const document = await typeInto(file_path, "mine 😀\n");
    assert.equal((await call("read", { file_path })).content, "mine 😀\none\n");
    const found = await call("grep", { pattern: "mine 😀", output: "files" });
    assert.deepEqual(found.files, ["tidy-shop/typed.txt"]);

    const edited = await call("edit", { file_path, old_string: "one", new_string: "two\nthree" });
    assert.ok(edited.success);
    assert.equal(document.getText(), "mine 😀\r\ntwo\r\nthree\r\n");
    assert.ok(document.isDirty);
    assert.equal(onDisk(file_path), "one\r\n");
    await vscode.commands.executeCommand("undo");
    assert.equal(document.getText(), "mine 😀\r\none\r\n");
  });

  test("an undo under unsaved typing restores the disk too, and keeps the typing", async () => {
    const file_path = "restored.txt";
    put(file_path, "one\nrest\n");
    assert.ok((await call("edit", { file_path, old_string: "rest", new_string: "bad" })).success);
    const document = await typeInto(file_path, "mine\n");
    assert.ok((await call("undo", {})).success);
    assert.equal(document.getText(), "mine\none\nrest\n");
    assert.ok(document.isDirty);
    assert.equal(onDisk(file_path), "one\nrest\n");
  });

  test("a change that the editor's undo took back is marked undone, and no more", async () => {
    const file_path = "taken-back.txt";
    put(file_path, "one\n");
    const document = await typeInto(file_path, "mine\n");
    const { change_id } = await call("edit", { file_path, old_string: "one", new_string: "two" });
    await vscode.commands.executeCommand("undo");
    assert.deepEqual((await call("undo", { change_id })).undone, [change_id]);
    assert.match((await call("undo", { change_id })).error, /already been undone/);
    assert.equal(document.getText(), "mine\none\n");
  });

  test("a change opens no tab, takes no focus, and sets off nothing that runs on save", async () => {
    put("quiet.txt", "one\n");
    put("unsaved.txt", "one\n");
    await typeInto("unsaved.txt", "mine\n");
    const view = () => ({
      tabs: vscode.window.tabGroups.all.flatMap((group) => group.tabs).length,
      active: vscode.window.activeTextEditor?.document.uri.path,
    });
    const before = view();
    const saves = [];
    untilTheEnd(vscode.workspace.onWillSaveTextDocument((event) => saves.push(event)));

    const result = await call("replace", {
      old_string: "one",
      new_string: "1",
      path: "tidy-shop",
      include: "{quiet,unsaved}.txt",
      expected_replacements: 2,
    });
    assert.ok(result.success);
    assert.deepEqual(view(), before);
    assert.deepEqual(saves, []);
    assert.equal(onDisk("quiet.txt"), "1\n");
  });

  test("a result lists the errors that are new", async () => {
    const file_path = "checked.ini";
    const errors = untilTheEnd(vscode.languages.createDiagnosticCollection());
    const onLine = (message, line) =>
      new vscode.Diagnostic(new vscode.Range(line, 0, line, 1), message);
    const report = (...messages) => errors.set(uri(file_path), messages.map(onLine));
    put(file_path, "a\nb\n");
    await typeInto(file_path, "c\n");
    report("An old error");
    await set("limits.diagnosticsMs", 30_000);
    // This plays a language server that takes a second over each change.
    const timers = [];
    const checkLater = () =>
      timers.push(setTimeout(() => report("An old error", "A new error"), 1000));
    untilTheEnd(vscode.workspace.onDidChangeTextDocument(checkLater));
    untilTheEnd({ dispose: () => timers.forEach(clearTimeout) });

    const result = await call("edit", { file_path, old_string: "a", new_string: "z" });
    assert.deepEqual(result.new_errors, [
      { file_path: "tidy-shop/checked.ini", line: 2, message: "A new error" },
    ]);
  });
});
