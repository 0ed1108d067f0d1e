/** Review after the fact, by clicks and keys on the installed package, in a workspace of two folders. */

import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { click, eventually, turnTo, untilStill } from "../../scripts/editor/workbench.ts";
import { connect } from "../support/mcp.js";
import { Space } from "../support/space.js";
import { testsInWindow, TRUSTING } from "./window.js";

const LINES = "one\n-\n-\n-\none\n";

const test = testsInWindow({ ...TRUSTING, "cordon.limits.writesPerMinute": 0 }, ({ folder }) => {
  const workspace = join(folder, "shop.code-workspace");
  mkdirSync(join(folder, "notes"));
  writeFileSync(workspace, JSON.stringify({ folders: [{ path: "tidy-shop" }, { path: "notes" }] }));
  return workspace;
});

/** Another agent, in a process of its own, in one of the folders. */
function otherAgent({ profile }, t, folder) {
  const space = new Space(t);
  Object.assign(space.env, profile.env);
  return connect(space, {
    name: "other-agent",
    cwd: join(profile.folder, folder),
    args: ["--allow", "write"],
  });
}

async function open(bench, name) {
  await bench.run(
    async (vscode, path) => void (await vscode.window.showTextDocument(vscode.Uri.file(path))),
    join(bench.profile.project, name),
  );
  await bench.page.locator(".editor-instance .monaco-editor.focused").waitFor();
}

const typed = (bench) => bench.run((vscode) => vscode.window.activeTextEditor.document.getText());
const lenses = (bench, name) =>
  bench.page.locator(".codelens-decoration a").getByText(name, { exact: true });
const expectLenses = (bench, count) =>
  eventually(async () => assert.equal(await lenses(bench, "Keep").count(), count));
const expectNoneLeft = (bench) =>
  bench.statusBar.getByText("to review").waitFor({ state: "hidden" });

async function chord(bench, key) {
  await bench.page.keyboard.press("ControlOrMeta+;");
  await bench.page.keyboard.press(key);
}

test("of a change over MCP, one hunk is kept and another undone, with typing and a reload between", async (bench, t) => {
  bench.put("a.txt", LINES);
  const agent = await otherAgent(bench, t, "tidy-shop");
  await agent.call("edit", {
    file_path: "a.txt",
    old_string: "one",
    new_string: "two",
    replace_all: true,
    explanation: "Count on.",
  });
  await bench.statusBar.getByText("1 to review").waitFor();
  await open(bench, "a.txt");
  await bench.page
    .getByText(/by.other-agent:.Count.on/)
    .first()
    .waitFor();
  await lenses(bench, "Keep").first().click();
  await expectLenses(bench, 1);
  assert.match(
    bench.cli("changes", "--diff"),
    /by other-agent: Count on\.[^]*@@\n -\n -\n -\n-one\n\+two\n$/,
  );

  // Besides the review, a reload keeps the calls and the taint, and records the request that it loses.
  const site = await new Space(t).serve({ "/": "<p>Word</p>" });
  await bench.set("cordon.grants", [`fetch:${site.host}`]);
  await bench.call("fetch", { url: site.url });
  const panel = await bench.showPanel();
  bench.call("delete", { file_path: "tidy-shop/README.md" }).catch(() => undefined);
  await untilStill(panel.getByRole("button", { name: "Allow Once" }));
  await bench.reload();
  await bench.showPanel();
  await panel.getByText("reloaded while this waited for you").waitFor();
  await panel.locator(".call").getByText("Word").waitFor();
  await click(panel, "Clear");
  await turnTo(panel, "Audit");
  await panel.getByText("A request to delete tidy-shop/README.md was lost").waitFor();

  await open(bench, "a.txt");
  await expectLenses(bench, 1);
  await bench.command("cursorTop");
  await bench.page.keyboard.type("mine\n");
  await eventually(async () => assert.match(await typed(bench), /^mine\n/));
  await lenses(bench, "Undo").click();
  await eventually(async () => assert.equal(await typed(bench), "mine\ntwo\n-\n-\n-\none\n"));
  await expectNoneLeft(bench);

  // The undo is as unsaved as the typing.
  await bench.command("workbench.action.files.revert");
  await expectLenses(bench, 1);
});

test("by keys alone, hunks in both folders are reached, kept and undone", async (bench, t) => {
  await bench.command("cordon.keepAll");
  bench.put("b.txt", LINES);
  bench.put("../notes/c.txt", LINES);
  for (const [folder, file_path] of [
    ["tidy-shop", "b.txt"],
    ["notes", "c.txt"],
  ]) {
    const agent = await otherAgent(bench, t, folder);
    await agent.call("edit", {
      file_path,
      old_string: "one",
      new_string: "two",
      replace_all: true,
    });
  }
  await bench.statusBar.getByText("2 to review").waitFor();
  await chord(bench, "r");
  await bench.page.locator(".multiDiffEditor").getByText("b.txt").first().waitFor();
  await bench.panel.getByRole("main", { name: "Review" }).getByText("notes/c.txt").waitFor();

  await chord(bench, "n");
  await bench.page.locator(".tab.active", { hasText: /[bc]\.txt/ }).waitFor();
  await expectLenses(bench, 2);
  await chord(bench, "z");
  await eventually(() => assert.equal(bench.text("../notes/c.txt"), "one\n-\n-\n-\ntwo\n"));
  await expectLenses(bench, 1);
  await chord(bench, "Shift+y");
  await bench.statusBar.getByText("1 to review").waitFor();
  await chord(bench, "Alt+z");
  await eventually(() => assert.equal(bench.text("b.txt"), LINES));
  await expectNoneLeft(bench);
});

test("the panel undoes one file of a thousand, and keeps the rest", async (bench, t) => {
  const agent = await otherAgent(bench, t, "tidy-shop");
  const added = Array.from(
    { length: 1000 },
    (_, number) => `*** Add File: many/${1000 + number}.txt\n+x\n`,
  );
  await agent.call("patch", { patch: `*** Begin Patch\n${added.join("")}*** End Patch` });
  await bench.statusBar.getByText("1000 to review").waitFor();
  const panel = await bench.showPanel();
  await turnTo(panel, "Review");
  await click(panel.locator(".entry", { hasText: "1000.txt" }), "Undo");
  await panel.getByText("Compare 999 files").waitFor();
  await click(panel, "Keep All");
  await panel.getByText("Nothing waits for review").waitFor();
  assert.deepEqual([bench.has("many/1000.txt"), bench.has("many/1999.txt")], [false, true]);
});
