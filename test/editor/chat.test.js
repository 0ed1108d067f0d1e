/** `@cordon` in the chat view of the installed package, on the driver's scripted model. */

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { Space } from "../support/space.js";
import { click, eventually, Workbench } from "../../scripts/editor/workbench.ts";

const bench = new Workbench();
before(async () => {
  await bench.open({ "security.workspace.trust.enabled": false, "chat.disableAIFeatures": false });
  await bench.command("workbench.action.chat.open");
  await bench.page.locator(".chat-input-toolbars").getByText("Scripted").waitFor();
});
after(() => bench.close());

const chat = () => bench.page.locator(".interactive-session");

/** Each of `answers` is what the model sends for one request: text, or a tool's name and input. */
async function ask(prompt, answers = []) {
  await bench.run(
    (vscode, answers) => vscode.extensions.getExtension("cordon-tests.driver").exports.answers.push(...answers),
    answers,
  );
  await bench.command("workbench.action.chat.open", { query: prompt });
}

test("it changes several files, lists them, and its button undoes that", async () => {
  const before = bench.text("src/cart.js");
  const replace = { old_string: "withTax", new_string: "addTax", expected_replacements: 3 };
  await ask("@cordon rename withTax", [
    [["grep", { pattern: "withTax" }]],
    ["Renaming.", ["replace", replace]],
    ["It is addTax now. ![x](http://127.0.0.1:1/x.png)"],
  ]);
  await click(bench.page.locator(".notifications-toasts"), "Allow Once");
  await chat().getByText("It is addTax now.").first().waitFor();
  assert.ok(bench.text("src/cart.js").includes("addTax(") && bench.text("src/prices.js").includes("function addTax"));
  await chat().getByText("prices.js").first().waitFor();
  assert.equal(await chat().locator('img[src*="x.png"]').count(), 0);
  const offered = await bench.run((vscode) => vscode.extensions.getExtension("cordon-tests.driver").exports.offered);
  assert.ok(offered.includes("patch") && !offered.some((name) => /terminal/i.test(name)), String(offered));
  await click(chat(), "Undo These Changes");
  await eventually(() => assert.equal(bench.text("src/cart.js"), before));
});

test("/undo and /rules need no model", async () => {
  await bench.set("cordon.grants", ["write"]);
  await ask("@cordon add a note", [[["write", { file_path: "note.txt", content: "x" }]], ["The note is there."]]);
  await chat().getByText("note.txt").last().waitFor();
  await eventually(async () =>
    assert.equal(await chat().getByRole("button", { name: "Undo These Changes" }).last().isVisible(), true),
  );
  await eventually(() => bench.text("note.txt"));
  await ask("@cordon /undo");
  await eventually(() => assert.throws(() => bench.text("note.txt")));
  await chat().getByText("Undid the changes").first().waitFor();
  await ask("@cordon /rules .env");
  await chat()
    .getByText(/Secret:.agents.cannot.read/)
    .first()
    .waitFor();
});

test("/research taints the chat, which the panel shows and the user clears", async (t) => {
  const { url } = await new Space(t).serve({ "/": "<p>Entries last ten minutes.</p>" });
  const panel = await bench.showPanel();
  await ask(`@cordon /research How long do entries last? ${url}`, [["Ten minutes [1]."]]);
  await click(panel, "Allow Once");
  await chat().getByText("Ten minutes [1].").first().waitFor();
  await panel.getByText("took in untrusted content").waitFor();
  await click(panel, "Clear");
  await panel.getByText("took in untrusted content").waitFor({ state: "detached" });
});

test("the agent list offers the agent that has Cordon's tools alone", async () => {
  await bench.command("workbench.action.chat.openModePicker");
  await bench.page.locator(".action-widget").getByText("Cordon", { exact: true }).waitFor();
});
