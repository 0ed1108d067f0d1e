/**
 * Clicks through the installed package. Under `@vscode/test-electron` a dialog would confirm
 * itself.
 */

import assert from "node:assert/strict";
import { click, eventually, turnTo } from "../../scripts/editor/workbench.ts";
import { Space } from "../support/space.js";
import { testsInWindow, TRUSTING } from "./window.js";

const test = testsInWindow(TRUSTING);

function edit(bench, file_path, more) {
  return bench.call("edit", { file_path, old_string: "one", new_string: "two", ...more });
}

/** Waits until the editor shows that file, with the cursor on that line, counted from 1. */
function expectOpenAt(bench, name, line) {
  const cursor = (vscode) => {
    const { document, selection } = vscode.window.activeTextEditor;
    return { name: document.uri.path.split("/").pop(), line: selection.start.line + 1 };
  };
  return eventually(async () => assert.deepEqual(await bench.run(cursor), { name, line }));
}

test("in a notification, Reject leaves the file and Allow changes it", async (bench) => {
  bench.put("a.txt", "one\n");
  const rejected = edit(bench, "a.txt", { explanation: "[Click](command:workbench.action.quit)" });
  await bench.toasts.getByText("An agent wants to").waitFor();
  assert.equal(await bench.toasts.locator(".notification-list-item-message a").count(), 0);
  await click(bench.toasts, "Reject");
  assert.equal((await rejected).code, "rejected");
  assert.equal(bench.text("a.txt"), "one\n");

  const allowed = edit(bench, "a.txt");
  await click(bench.toasts, "Allow Once");
  assert.equal((await allowed).success, true);
  assert.equal(bench.text("a.txt"), "two\n");
});

test("the panel runs a typed call, and file text stays text", async (bench) => {
  bench.put("page.html", '<img src="x" onerror="document.body.remove()">\n');
  const panel = await bench.showPanel();
  const box = panel.getByLabel("A call, as JSON");
  await box.fill('{"tool": "read", "args": {"file_path": "page.html"}}');
  await click(panel, "Run");
  await panel.getByText('<img src="x" onerror').waitFor();
  assert.equal(await panel.locator('img[src="x"]').count(), 0);
  await click(panel, "page.html");
  await expectOpenAt(bench, "page.html", 1);
});

test("the panel draws an image, and names a refusal's rule", async (bench) => {
  const panel = await bench.showPanel();
  await bench.call("read", { file_path: "assets/sales.png" });
  const width = () =>
    panel.getByAltText("assets/sales.png").evaluate((image) => image.naturalWidth);
  await eventually(async () => assert.equal(await width(), 160));

  await bench.call("read", { file_path: ".env" });
  await panel.locator(".call").last().getByText("secret rule .env, built-in").waitFor();
});

test("the panel asks before a variable is set, and shows names but no old value", async (bench) => {
  bench.put("api/.env", "# hush\nPASSWORD=hush\nEMPTY=\n");
  const panel = await bench.showPanel();
  const set = bench.call("env", { file_path: "api/.env", set: { PASSWORD: "new" } });
  const card = panel.locator(".call").last();
  await card.getByText("The value of PASSWORD is replaced").waitFor();
  assert.doesNotMatch(await card.innerText(), /hush/);
  await click(card, "Allow Once");
  assert.equal((await set).success, true);
  await card.getByText("2 variables").waitFor();
  assert.doesNotMatch(await card.innerText(), /hush/);
  await click(card, "EMPTY");
  await expectOpenAt(bench, ".env", 3);
});

test("in the panel, a grant for the session ends the questions", async (bench) => {
  bench.put("b.txt", "one\n");
  bench.put("c.txt", "one\n");
  const panel = await bench.showPanel();
  const first = edit(bench, "b.txt");
  await click(panel, "Allow for This Session");
  assert.equal((await first).success, true);
  assert.equal((await edit(bench, "c.txt")).success, true);

  await turnTo(panel, "Grants");
  await panel.getByRole("button", { name: /^Revoke/ }).click();
  await panel.getByText("Nothing is granted").waitFor();
});

test("a match in the panel opens at its line", async (bench) => {
  const panel = await bench.showPanel();
  await bench.call("grep", { pattern: "shipping() {", literal: true, context: 1 });
  await panel.getByRole("button", { name: "19 shipping() {" }).click();
  await expectOpenAt(bench, "cart.js", 19);
  assert.equal(await panel.locator(".call").last().locator(".context").count(), 2);

  bench.put("wide.txt", `${"é ".repeat(150)}needle\n`);
  await bench.call("grep", { pattern: "NEEDLE", path: "wide.txt" });
  const { x, width } = await panel.locator("mark", { hasText: "needle" }).boundingBox();
  assert.ok(x + width < (await panel.getByRole("main").boundingBox()).width + 48);
});

test("a line of a read and a file of an outline open, and a page's lines have their own numbers", async (bench, t) => {
  const panel = await bench.showPanel();
  await bench.call("read", { file_path: "src/cart.js", start_line: 18, line_count: 3 });
  await panel.locator(".call").last().locator("tr", { hasText: "shipping() {" }).click();
  await expectOpenAt(bench, "cart.js", 19);
  await bench.call("outline", { path: "src" });
  await click(panel, "prices.js");
  await expectOpenAt(bench, "prices.js", 1);

  const { url, host } = await new Space(t).serve({ "/": "<p>First</p><p>Second</p>" });
  await bench.set("cordon.grants", [`fetch:${host}`]);
  await bench.call("fetch", { url, start_line: 3 });
  assert.equal(
    await panel.locator("tr", { hasText: "Second" }).locator(".number").innerText(),
    "3",
  );
  await click(panel, "Clear");
});

test("a refusal's button allows that file, and no other", async (bench) => {
  bench.put("allowed/.env", "A=1");
  bench.put("sub/allowed/.env", "A=1");
  const read = (file_path) => bench.call("read", { file_path });
  const panel = await bench.showPanel();
  await read("allowed/.env");
  await click(panel.locator(".call", { hasText: "allowed/.env" }), "Allow This File");
  await eventually(async () => assert.ok((await read("allowed/.env")).success));
  await bench.toasts.getByText("Agents can now read it.").waitFor();
  assert.equal((await read("sub/allowed/.env")).code, "secret_file");
  assert.equal((await read(".env")).code, "secret_file");
});

test("a hidden folder's button opens it, and leaves its secret files", async (bench) => {
  bench.put("clients/.cordonignore", "acme/\n");
  bench.put("clients/acme/notes.txt", "one\n");
  bench.put("clients/acme/.env", "A=1");
  const read = (name) => bench.call("read", { file_path: `clients/acme/${name}` });
  const panel = await bench.showPanel();
  await bench.call("ls", { path: "clients/acme" });
  const card = panel.locator(".call", { hasText: "clients/acme" });
  await click(card, "Allow This Folder, Except Its Secret Files");
  await eventually(async () => assert.ok((await read("notes.txt")).success));
  assert.equal((await read(".env")).code, "secret_file");
});

test("the menu lifts a rule, hides the allowed file again, and lifts that", async (bench) => {
  bench.put("menu/a.pem", "one\n");
  const after = async (command, code) => {
    await bench.run(async (vscode, command) => {
      const uri = vscode.Uri.file(`${vscode.workspace.rootPath}/menu/a.pem`);
      await vscode.commands.executeCommand(command, uri);
    }, command);
    assert.equal((await bench.call("read", { file_path: "menu/a.pem" })).code, code);
  };
  await after("cordon.liftRule", undefined);
  await after("cordon.hide", "denied");
  await after("cordon.liftRule", "secret_file");
});

test("a rule line that matches nothing is marked until it is mended", async (bench) => {
  bench.put("marked/.cordonignore", "./data/\ndatta/\n");
  bench.put("marked/data/a.txt", "one\n");
  const marked = () =>
    bench.run(async (vscode) => {
      const uri = vscode.Uri.file(`${vscode.workspace.rootPath}/marked/.cordonignore`);
      await vscode.window.showTextDocument(uri);
      return vscode.languages.getDiagnostics(uri).map(({ range }) => range.start.line + 1);
    });
  await eventually(async () => assert.deepEqual(await marked(), [2]));
  await bench.run(async (vscode) => {
    await vscode.window.activeTextEditor.edit((edit) => edit.delete(new vscode.Range(1, 2, 1, 3)));
  });
  await eventually(async () => assert.deepEqual(await marked(), []));
});

test("the Explorer hides a file from agents, badges it and says why", async (bench) => {
  const explorer = bench.page.locator(".explorer-folders-view");
  const row = explorer.getByRole("treeitem", { name: "private.txt" });
  const choose = async (name) => {
    await row.click({ button: "right" });
    await bench.page.getByRole("menuitem", { name }).click({ delay: 200 });
  };
  // A row that comes or goes moves those below it, so each click waits for the newest file's row.
  bench.put("private.txt", "one\n");
  await bench.command("workbench.view.explorer");
  await bench.command("workbench.files.action.refreshFilesExplorer");
  await choose("Hide from Agents");
  await explorer.getByRole("treeitem", { name: ".cordonignore" }).waitFor();
  await row.locator('[aria-label*="Cordon: Denied"]').waitFor();
  assert.equal((await bench.call("read", { file_path: "private.txt" })).code, "denied");

  await choose("What Can Agents Do");
  await bench.toasts.getByText(".cordonignore:1").waitFor();
  const language = await bench.run(async (vscode) => {
    const path = `${vscode.workspace.rootPath}/.cordonignore`;
    const document = await vscode.workspace.openTextDocument(path);
    return document.languageId;
  });
  assert.equal(language, "cordon-rules");
});

test("the workspace is indexed from the palette, a symbol opens at its line, and the panel removes the index", async (bench) => {
  await bench.command("cordon.index");
  const panel = await bench.showPanel();
  await bench.call("symbols", { query: "with tax" });
  await click(panel, "export function withTax(cents)");
  await expectOpenAt(bench, "prices.js", 3);

  await turnTo(panel, "Indexes");
  await click(panel, "Remove This workspace");
  await panel.getByText("The index is built when").waitFor();
});
