/** Reviewing, granting and undoing, by clicks on the installed package. */

import assert from "node:assert/strict";
import { click, eventually, turnTo, untilStill } from "../../scripts/editor/workbench.ts";
import { testsInWindow, TRUSTING } from "./window.js";

const test = testsInWindow({ ...TRUSTING, "cordon.limits.callsPerMinute": 0 });

function write(bench, file_path, content = "new\n") {
  return bench.call("write", { file_path, content });
}

/** Makes a file that an agent may overwrite, since it has read it. */
async function putAndRead(bench, file_path, content) {
  bench.put(file_path, content);
  await bench.call("read", { file_path });
}

async function expectAllToSucceed(calls) {
  for (const result of await Promise.all(calls)) assert.equal(result.success, true);
}

/** The first Enter must do nothing: it may be a stray one. */
async function allowByKeyboard(bench) {
  await bench.panel.locator(".approval:focus").waitFor();
  for (const key of ["Enter", "Tab", "Tab", "Tab"]) await bench.page.keyboard.press(key);
  await bench.panel.locator("button:focus", { hasText: "Allow Once" }).waitFor();
  await bench.page.keyboard.press("Enter");
}

async function writeSmallAndLarge(vscode) {
  const cordon = await vscode.extensions.getExtension("cordon.cordon").activate();
  return Promise.all([
    cordon.call("write", { file_path: "small.txt", content: "new\n" }),
    cordon.call("write", { file_path: "large.txt", content: "one more line\n".repeat(400_000) }),
  ]);
}

test("calls that are sent together share one notification though one is slow, and the status bar counts them", async (bench) => {
  const calls = bench.run(writeSmallAndLarge);
  await bench.toasts.getByText("create small.txt; create large.txt").waitFor();
  await bench.statusBar.getByText("2 waiting for you").waitFor();
  await click(bench.toasts, "Allow Once");
  await expectAllToSucceed(await calls);
});

test("a request opens in the diff editor, and a rejection carries its reason", async (bench) => {
  await putAndRead(bench, "compared.txt", "old text\n");
  const panel = await bench.showPanel();
  const call = write(bench, "compared.txt", "proposed text\n");
  await click(panel, "Open in the Diff Editor");
  await bench.page.locator(".monaco-diff-editor").getByText("proposed").first().waitFor();
  await panel.getByLabel("A reason for the agent").fill("Not this file.");
  await click(panel, "Reject");
  assert.match((await call).error, /Not this file\./);
  assert.equal(await bench.run((vscode) => vscode.window.tabGroups.activeTabGroup.tabs.length), 0);
});

test("a request is reached and answered by keyboard alone", async (bench) => {
  const panel = await bench.showPanel();
  await bench.command("workbench.action.focusStatusBar");
  const call = write(bench, "keys.txt");
  await panel.locator(".approval").waitFor();
  await bench.command("cordon.panel.focus");
  await allowByKeyboard(bench);
  assert.equal((await call).success, true);
});

test("Review in the notification opens the panel with the focus on the request, whatever page it was left on", async (bench) => {
  await turnTo(await bench.showPanel(), "Audit");
  await bench.panel.getByRole("button", { name: "Verify" }).waitFor();
  await bench.command("workbench.view.explorer");
  const call = write(bench, "reviewed.txt");
  await click(bench.toasts, "Review");
  await allowByKeyboard(bench);
  assert.equal((await call).success, true);
});

test("a request gets the focus that VS Code leaves on the frame around the page", async (bench) => {
  const panel = await bench.showPanel();
  const call = write(bench, "framed.txt");
  await panel.locator(".approval").waitFor();
  await bench.statusBar.evaluate((bar) => bar.focus());
  await panel.locator(".approval:not(:focus)").waitFor();
  // This is the first of VS Code's two steps. It drops the second when word of the blur comes
  // between them.
  await bench.page.locator("iframe.webview").evaluate((frame) => frame.contentWindow.focus());
  await allowByKeyboard(bench);
  assert.equal((await call).success, true);
});

test("a request is shown afresh after typing elsewhere in its file, and takes no focus from the editor", async (bench) => {
  const typed = () => bench.run((vscode) => vscode.window.activeTextEditor.document.getText());
  await putAndRead(bench, "typed.txt", "first\n-\nold\n");
  const panel = await bench.showPanel();
  await bench.run(async (vscode) => {
    const uri = vscode.Uri.file(`${vscode.workspace.rootPath}/typed.txt`);
    await vscode.window.showTextDocument(uri);
  });
  await bench.page.locator(".editor-instance .monaco-editor.focused").waitFor();
  const call = write(bench, "typed.txt", "first\n-\nagent\n");
  await panel.getByRole("button", { name: "Allow Once" }).waitFor();
  await bench.page.keyboard.type("mine ");
  await eventually(async () => assert.equal(await typed(), "mine first\n-\nold\n"));

  await panel.locator(".approval").getByText("mine first").waitFor();
  await click(panel, "Allow Once");
  assert.equal((await call).success, true);
  assert.equal(await typed(), "mine first\n-\nagent\n");
  assert.equal(bench.text("typed.txt"), "first\n-\nold\n");
});

test("a folder's grant answers what else waits in it, is listed, and can be revoked", async (bench) => {
  const panel = await bench.showPanel();
  const calls = [write(bench, "src/a.txt"), write(bench, "src/b.txt")];
  await panel.getByText("2 requests are waiting").waitFor();
  await click(panel, "Allow src/");
  await expectAllToSucceed(calls);

  await turnTo(panel, "Grants");
  await click(panel, "Revoke write:src/**");
  await panel.getByText("Nothing is granted").waitFor();
  const call = write(bench, "src/c.txt");
  await click(panel, "Allow Once");
  await call;
});

test("Changes undoes one change, and everything since another", async (bench) => {
  const names = ["first.txt", "second.txt", "third.txt", "fourth.txt"];
  const remaining = () => names.filter((name) => bench.has(name));
  await bench.set("cordon.grants", ["write"]);
  for (const name of names) await write(bench, name);
  const panel = await bench.showPanel();
  await turnTo(panel, "Changes");
  const entry = (name) => panel.locator(".entry").filter({ hasText: name }).last();

  await click(entry("first.txt"), "Undo");
  await eventually(() => assert.deepEqual(remaining(), ["second.txt", "third.txt", "fourth.txt"]));
  await entry("first.txt").getByText("undone", { exact: true }).waitFor();
  await click(entry("third.txt"), "Undo everything since here");
  await eventually(() => assert.ok(!bench.has("third.txt") && !bench.has("fourth.txt")));
  assert.ok(bench.has("second.txt"));
});

test("Audit says in words what happened, and filters and verifies the log", async (bench) => {
  const panel = await bench.showPanel();
  await bench.call("read", { file_path: ".env" });
  await bench.call("ls");
  const call = write(bench, "audited.txt");
  await click(panel, "Reject");
  await call;

  await turnTo(panel, "Audit");
  await panel.getByLabel("Outcome").selectOption("refused");
  const newestFirst = () => panel.locator(".record .words").allTextContents();
  const refusals = [
    "You rejected a request to change audited.txt",
    "An agent could not read .env: secret file",
  ];
  await eventually(async () => assert.deepEqual((await newestFirst()).slice(1, 3), refusals));
  await panel.getByLabel("Search the log").fill(".ENV");
  await eventually(async () => assert.deepEqual(await newestFirst(), refusals.slice(1)));
  await click(panel, "Verify");
  await panel.getByText("The audit log is intact").waitFor();
});

test("one click pauses agents and another resumes them, and the command line's pause shows too", async (bench) => {
  const panel = await bench.showPanel();
  bench.cli("pause");
  await bench.statusBar.getByText("Agents paused").waitFor();
  await panel.getByText("Agents are paused").waitFor();
  bench.cli("resume");
  await panel.getByText("Agents are paused").waitFor({ state: "detached" });

  await bench.statusBar.getByText("Cordon").click();
  await bench.statusBar.getByText("Agents paused").waitFor();
  assert.equal((await bench.call("ls")).code, "tool_disabled");
  await bench.statusBar.getByText("Agents paused").click();
  await eventually(async () => assert.ok((await bench.call("ls")).success));
});

/** Clicks where a button is now, as a hand does, whatever is there by then. */
async function aimAt(bench, button) {
  await untilStill(button);
  const { x, y, width, height } = await button.boundingBox();
  return () => bench.page.mouse.click(x + width / 2, y + height / 2);
}

test("a click answers only a request that has stood still in view", async (bench) => {
  const panel = await bench.showPanel();
  const first = write(bench, "meant.txt");
  const allow = panel.getByRole("button", { name: "Allow Once" });
  await untilStill(allow);
  const place = await allow.boundingBox();
  await bench.page.mouse.move(place.x + 5, place.y + 5);
  const second = bench.call("delete", { file_path: "package.json" });
  await panel.getByText("2 requests are waiting").waitFor();
  assert.deepEqual(await allow.first().boundingBox(), place);
  await click(panel.locator(".approval").first(), "Allow Once");
  assert.equal((await first).success, true);
  await untilStill(allow);

  // The press and the look at the button are one step in the page, so no time passes between them.
  const pressAsItMoves = (button) => {
    button.parentElement.style.marginLeft = "3px";
    button.dispatchEvent(new MouseEvent("click", { bubbles: true, detail: 1 }));
  };
  await allow.evaluate(pressAsItMoves);
  await click(panel, "Reject");
  assert.equal((await second).code, "rejected");
  assert.ok(bench.has("package.json"));
});

test("two clicks on Undo are one undo, and Redo lies elsewhere", async (bench) => {
  await bench.set("cordon.grants", ["write"]);
  await bench.call("write", {
    file_path: "twice.txt",
    content: "shown\n",
    explanation: "For a reason.",
  });
  const panel = await bench.showPanel();
  await turnTo(panel, "Changes");
  const newest = panel.locator(".entry").first();
  await newest.getByText("write, by an agent in the editor: For a reason.").waitFor();
  await newest.getByText("shown").waitFor();
  const press = await aimAt(bench, newest.getByRole("button", { name: "Undo", exact: true }));
  await press();
  await untilStill(newest.getByRole("button", { name: "Redo" }));
  await press();
  await bench.call("ls");
  assert.ok(!bench.has("twice.txt"));
  await click(newest, "Redo");
  await eventually(() => assert.ok(bench.has("twice.txt")));
});

test("two files of three are approved, and the agent is told which was not", async (bench) => {
  const panel = await bench.showPanel();
  const added = ["x", "y", "z"].map((name) => `*** Add File: ${name}.txt\n+${name}\n`).join("");
  const call = bench.call("patch", { patch: `*** Begin Patch\n${added}*** End Patch` });
  await panel.getByRole("checkbox", { name: "y.txt" }).uncheck();
  await click(panel, "Allow the Ticked Parts");
  assert.deepEqual((await call).left_out.files, [{ file_path: "y.txt", action: "create" }]);
  assert.deepEqual(
    ["x.txt", "y.txt", "z.txt"].map((name) => bench.has(name)),
    [true, false, true],
  );
});

test("in a small window the path and the warning stay beside the button, and the tabs on one line", async (bench, t) => {
  const size = bench.page.viewportSize();
  await bench.page.setViewportSize({ width: 1366, height: 768 });
  t.after(() => size && bench.page.setViewportSize(size));
  const panel = await bench.showPanel();
  const call = write(bench, ".vscode/tasks.json", "// a line\n".repeat(40));
  await untilStill(panel.getByRole("button", { name: "Allow Once" }));
  const isInView = (element) => {
    const { top, bottom, right } = element.getBoundingClientRect();
    const list = element.closest("main").getBoundingClientRect();
    return top >= list.top && bottom <= list.bottom && right <= list.right;
  };
  for (const text of ["An agent wants to create .vscode/tasks.json", "is protected"])
    assert.ok(await panel.locator(".approval").getByText(text).evaluate(isInView), text);
  const tops = await panel.getByRole("tab").evaluateAll((tabs) => tabs.map((tab) => tab.offsetTop));
  assert.equal(new Set(tops).size, 1);
  await click(panel, "Reject");
  await call;
});

test("a move has no link to a diff, and a reason outlasts a turn of the page and goes with Reject All", async (bench) => {
  const panel = await bench.showPanel();
  const calls = [
    bench.call("move", { from: "README.md", to: "OLD.md" }),
    bench.call("delete", { file_path: "assets/sales.png" }),
  ];
  await panel.getByText("2 requests are waiting").waitFor();
  assert.equal(await panel.getByText("Open in the Diff Editor").count(), 0);
  await panel.getByLabel("A reason for the agent").first().fill("Leave them.");
  await turnTo(panel, "Grants");
  await turnTo(panel, "Calls");
  await click(panel, "Reject All");
  for (const { error } of await Promise.all(calls)) assert.match(error, /Leave them\./);
});

test("a request that is out of view is told of, and its notification says when it has been answered", async (bench) => {
  const panel = await bench.showPanel();
  for (let count = 0; count < 5; count++) await bench.call("read", { file_path: "src/cart.js" });
  await panel.locator(".call").last().getByText("src/cart.js").waitFor();
  await panel.getByRole("main").hover();
  await bench.page.mouse.wheel(0, -9000);
  await eventually(async () =>
    assert.equal(await panel.getByRole("main").evaluate((list) => list.scrollTop), 0),
  );
  const unseen = write(bench, "unseen.txt");
  await bench.toasts.getByText("create unseen.txt").waitFor();
  await click(panel, "Allow Once");
  await unseen;
  await click(bench.toasts, "Reject");
  await bench.toasts.getByText("had already been answered").waitFor();

  const hidden = write(bench, "hidden.txt");
  await panel.locator(".approval").waitFor();
  await bench.command("workbench.action.closeSidebar");
  await click(bench.toasts, "Reject");
  assert.equal((await hidden).code, "rejected");
});

test("a PDF's pages are drawn", async (bench) => {
  const panel = await bench.showPanel();
  await bench.call("read", { file_path: "docs/terms.pdf" });
  await click(panel, "Next");
  const hasInk = (canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    for (let pixel = 0; pixel < data.length; pixel += 4) {
      const [red, green, blue, alpha] = data.subarray(pixel, pixel + 4);
      if (alpha === 255 && Math.min(red, green, blue) < 99) return true;
    }
    return false;
  };
  await eventually(async () => assert.ok(await panel.getByLabel("Page 2").evaluate(hasInk)));
});

test("after 10,000 calls the page holds only the latest, and filters over all of them", async (bench) => {
  const readOften = async (vscode, length) => {
    const cordon = vscode.extensions.getExtension("cordon.cordon").exports;
    const read = () => cordon.call("read", { file_path: "package.json" });
    await Promise.all(Array.from({ length }, read));
  };
  const panel = await bench.showPanel();
  await bench.run(readOften, 20);
  await bench.call("glob", { pattern: "*.needle" });
  await bench.run(readOften, 9990);
  await panel.getByText("Show earlier calls (9950)").waitFor();
  await panel.getByLabel("Tool").selectOption("glob");
  await panel.getByText("*.needle").waitFor();
});
