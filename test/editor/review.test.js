/** Reviewing, granting and undoing, by clicks on the installed package. */

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { click, eventually, Workbench } from "../../scripts/editor/workbench.ts";

const bench = new Workbench();
before(() => bench.open({ "security.workspace.trust.enabled": false, "cordon.limits.callsPerMinute": 0 }));
after(() => bench.close());

const write = (file_path, content = "new\n") => bench.call("write", { file_path, content });
const turnTo = (panel, name) => panel.getByRole("tab", { name }).click();

test("requests that arrive together share one notification, and the status bar counts them", async () => {
  const calls = [write("one.txt"), write("two.txt")];
  const toasts = bench.page.locator(".notifications-toasts");
  await toasts.getByText("create one.txt; create two.txt").waitFor();
  await bench.page.locator(".statusbar").getByText("2 waiting for you").waitFor();
  await click(toasts, "Allow Once");
  assert.deepEqual(
    (await Promise.all(calls)).map((result) => result.success),
    [true, true],
  );
});

test("a request opens in the diff editor, and a rejection carries its reason", async () => {
  const panel = await bench.showPanel();
  const call = write("one.txt", "proposed text\n");
  await click(panel, "Open in the Diff Editor");
  await bench.page.locator(".monaco-diff-editor").getByText("proposed").first().waitFor();
  await panel.getByLabel("A reason for the agent").fill("Not this file.");
  await click(panel, "Reject");
  assert.match((await call).error, /Not this file\./);
  assert.equal(await bench.run((vscode) => vscode.window.tabGroups.activeTabGroup.tabs.length), 0);
});

test("a request is reached and answered by keyboard alone", async () => {
  const panel = await bench.showPanel();
  await bench.command("workbench.action.focusStatusBar");
  const call = write("keys.txt");
  await panel.locator(".approval").waitFor();
  await bench.command("cordon.panel.focus");
  await panel.locator(".approval:focus").waitFor();
  for (const key of ["Enter", "Tab", "Tab", "Tab"]) await bench.page.keyboard.press(key);
  await panel.locator("button:focus", { hasText: "Allow Once" }).waitFor();
  await bench.page.keyboard.press("Enter");
  assert.equal((await call).success, true);
});

test("typing during an approval is not lost", async () => {
  const panel = await bench.showPanel();
  const call = write("one.txt", "agent\n");
  await panel.getByRole("button", { name: "Allow Once" }).waitFor();
  await bench.run(
    async (vscode) =>
      void (await vscode.window.showTextDocument(vscode.Uri.file(`${vscode.workspace.rootPath}/one.txt`))),
  );
  await bench.page.keyboard.type("mine ");
  const typed = () => bench.run((vscode) => vscode.window.activeTextEditor.document.getText());
  await eventually(async () => assert.equal(await typed(), "mine new\n"));
  await click(panel, "Allow Once");
  assert.deepEqual([(await call).code, await typed(), bench.text("one.txt")], ["stale", "mine new\n", "new\n"]);
});

test("a folder's grant answers what else waits in it, is listed, and can be revoked", async () => {
  const panel = await bench.showPanel();
  const calls = [write("src/a.txt"), write("src/b.txt")];
  await panel.getByText("2 requests are waiting").waitFor();
  await click(panel, "Allow src/");
  assert.deepEqual(
    (await Promise.all(calls)).map((result) => result.success),
    [true, true],
  );
  await turnTo(panel, "Grants");
  await click(panel, "Revoke write:src/**");
  await panel.getByText("Nothing is granted").waitFor();
  const call = write("src/c.txt");
  await click(panel, "Allow Once");
  await call;
});

test("Changes undoes one change, and everything since another", async () => {
  const panel = await bench.showPanel();
  await turnTo(panel, "Changes");
  const entry = (path) => panel.locator(".entry").filter({ hasText: path }).last();
  await click(entry("two.txt"), "Undo");
  await eventually(() => assert.throws(() => bench.text("two.txt")));
  await click(
    panel
      .locator(".entry")
      .filter({ hasText: /src\/[ab]\.txt/ })
      .last(),
    "Undo everything since here",
  );
  await eventually(() => ["a", "b", "c"].forEach((name) => assert.throws(() => bench.text(`src/${name}.txt`))));
});

test("Audit filters and verifies the log", async () => {
  const panel = await bench.showPanel();
  await turnTo(panel, "Audit");
  await panel.getByLabel("Outcome").selectOption("refused");
  await eventually(async () =>
    assert.deepEqual(await panel.locator(".record .summary").allTextContents(), ["stale", "rejected", "reject"]),
  );
  await click(panel, "Verify");
  await panel.getByText("The audit log is intact").waitFor();
});

test("one click pauses agents, and another resumes them", async () => {
  const bar = bench.page.locator(".statusbar");
  await bar.getByText("Cordon").click();
  await bar.getByText("Agents paused").waitFor();
  assert.equal((await bench.call("ls")).code, "tool_disabled");
  await bar.getByText("Agents paused").click();
  await eventually(async () => assert.ok((await bench.call("ls")).success));
});

test("a PDF's pages are drawn", async () => {
  const panel = await bench.showPanel();
  await turnTo(panel, "Calls");
  await bench.call("read", { file_path: "docs/terms.pdf" });
  await click(panel, "Next");
  const hasInk = (canvas) =>
    canvas
      .getContext("2d")
      .getImageData(0, 0, canvas.width, canvas.height)
      .data.some((value, at, all) => value < 99 && all[at | 3] === 255);
  await eventually(async () => assert.ok(await panel.getByLabel("Page 2").evaluate(hasInk)));
});

test("after 10,000 calls the page holds only the latest, and filters over all of them", async () => {
  const panel = await bench.showPanel();
  await bench.call("glob", { pattern: "*.needle" });
  await bench.run(async (vscode) => {
    const cordon = vscode.extensions.getExtension("cordon.cordon").exports;
    await Promise.all(Array.from({ length: 9990 }, () => cordon.call("read", { file_path: "package.json" })));
  });
  await panel.getByText("Show earlier calls (9950)").waitFor();
  await panel.getByLabel("Tool").selectOption("glob");
  await panel.getByText("*.needle").waitFor();
});
