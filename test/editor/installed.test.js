/** Clicks through the installed package. Under `@vscode/test-electron` a dialog would confirm itself. */

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { click, eventually, Workbench } from "../../scripts/editor/workbench.ts";

const bench = new Workbench();
before(() => bench.open());
after(() => bench.close());

const edit = (file_path, more) => bench.call("edit", { file_path, old_string: "one", new_string: "two", ...more });

test("an untrusted workspace is read-only until the user trusts it", async () => {
  bench.put("a.txt", "one\n");
  assert.equal((await bench.call("read", { file_path: "a.txt" })).content, "one\n");
  assert.equal((await edit("a.txt")).code, "read_only");
  await bench.command("workbench.trust.manage");
  await bench.page
    .locator(".workspace-trust-editor")
    .getByRole("button", { name: /^Trust/ })
    .first()
    .click();
  await eventually(async () => assert.ok(await bench.run((vscode) => vscode.workspace.isTrusted)));
  await bench.page.keyboard.press("Escape");
  await bench.command("workbench.action.closeAllEditors");
});

test("in a notification, Reject leaves the file and Allow changes it", async () => {
  const toasts = bench.page.locator(".notifications-toasts");
  const rejected = edit("a.txt", { explanation: "[Click](command:workbench.action.quit)" });
  await toasts.getByText("An agent wants to").waitFor();
  assert.equal(await toasts.locator(".notification-list-item-message a").count(), 0);
  await click(toasts, "Reject");
  assert.deepEqual([(await rejected).code, bench.text("a.txt")], ["rejected", "one\n"]);
  const allowed = edit("a.txt");
  await click(toasts, "Allow Once");
  assert.deepEqual([(await allowed).success, bench.text("a.txt")], [true, "two\n"]);
});

test("the panel runs a typed call, and file text stays text", async () => {
  bench.put("page.html", '<img src="x" onerror="document.body.remove()">\n');
  const panel = await bench.showPanel();
  await panel.getByLabel("A call, as JSON").fill('{"tool": "read", "args": {"file_path": "page.html"}}');
  await click(panel, "Run");
  await panel.getByText('<img src="x" onerror').waitFor();
  assert.equal(await panel.locator("img").count(), 0);
  await click(panel, "page.html");
  await eventually(async () =>
    assert.match(await bench.run((vscode) => vscode.window.activeTextEditor?.document.fileName), /page\.html$/),
  );
});

test("the panel draws an image, and names a refusal's rule", async () => {
  const panel = await bench.showPanel();
  await bench.call("read", { file_path: "assets/sales.png" });
  await eventually(async () => assert.equal(await panel.locator("img").evaluate((image) => image.naturalWidth), 160));
  await bench.call("read", { file_path: ".env" });
  await panel.getByText("secret rule .env, built-in").waitFor();
});

test("in the panel, a grant for the session ends the questions", async () => {
  for (const name of ["b.txt", "c.txt"]) bench.put(name, "one\n");
  const panel = await bench.showPanel();
  const first = edit("b.txt");
  await click(panel, "Allow for This Session");
  assert.deepEqual([(await first).success, (await edit("c.txt")).success], [true, true]);
});

test("a match in the panel opens at its line", async () => {
  const panel = await bench.showPanel();
  await bench.call("grep", { pattern: "shipping() {", literal: true });
  await panel.getByRole("button", { name: "19 shipping() {" }).click();
  await eventually(async () =>
    assert.equal(await bench.run((vscode) => vscode.window.activeTextEditor?.selection.start.line), 18),
  );
});

test("a refusal's button allows that file, and no other", async () => {
  bench.put("sub/.env", "A=1");
  const panel = await bench.showPanel();
  await bench.call("read", { file_path: ".env" });
  await click(panel, "Allow This File");
  await eventually(async () => assert.ok((await bench.call("read", { file_path: ".env" })).success));
  assert.equal((await bench.call("read", { file_path: "sub/.env" })).code, "secret_file");
});

test("the Explorer hides a file from agents, badges it and says why", async () => {
  await bench.command("notifications.clearAll");
  await bench.command("workbench.view.explorer");
  const rowOf = (name) => bench.page.locator(".explorer-folders-view").getByRole("treeitem", { name });
  const row = rowOf("package.json");
  const choose = async (name) => {
    await row.click({ button: "right" });
    await bench.page.getByRole("menuitem", { name }).click({ delay: 200 });
  };
  // A new file's row moves the rows below it, so a click waits until the newest file is shown.
  await rowOf("sub").waitFor();
  await choose("Hide from Agents");
  await rowOf(".cordonignore").waitFor();
  await row.locator('[aria-label*="Cordon: Denied"]').waitFor();
  assert.equal((await bench.call("read", { file_path: "package.json" })).code, "denied");
  await choose("What Can Agents Do");
  await bench.page.locator(".notifications-toasts").getByText(".cordonignore:1").waitFor();
  const language = async (vscode) =>
    (await vscode.workspace.openTextDocument(`${vscode.workspace.rootPath}/.cordonignore`)).languageId;
  assert.equal(await bench.run(language), "cordon-rules");
});

test("the workspace is indexed from the palette, a symbol opens at its line, and the panel removes the index", async () => {
  await bench.command("cordon.index");
  const panel = await bench.showPanel();
  await bench.call("symbols", { query: "with tax" });
  await click(panel, "export function withTax(cents)");
  await eventually(async () =>
    assert.equal(await bench.run((vscode) => vscode.window.activeTextEditor?.selection.start.line), 2),
  );
  await panel.getByRole("tab", { name: "Indexes" }).click();
  await click(panel, "Remove This workspace");
  await panel.getByText("The index is built when").waitFor();
});
