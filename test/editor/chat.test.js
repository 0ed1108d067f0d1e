/** `@cordon` in the chat view of the installed package, on the driver's scripted model. */

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { png } from "../support/documents.js";
import { Space } from "../support/space.js";
import { click, eventually } from "../../scripts/editor/workbench.ts";
import { testsInWindow, TRUSTING } from "./window.js";

const test = testsInWindow({ ...TRUSTING, "chat.disableAIFeatures": false });

/** Starts an empty chat, and gives its view once the model is there. */
async function newChat(bench) {
  await bench.command("workbench.action.chat.open");
  const model = { vendor: "cordon-tests", id: "scripted", family: "scripted" };
  await eventually(async () => {
    await bench.command("workbench.action.chat.changeModel", model);
    assert.ok(await bench.page.locator(".chat-input-toolbars").getByText("Scripted").isVisible());
  });
  await bench.command("workbench.action.chat.newChat");
  const chat = bench.page.locator(".interactive-session");
  await chat.locator(".interactive-request").first().waitFor({ state: "hidden" });
  return chat;
}

/** Each of `answers` is what the model sends for one request: text, or a tool's name and input. */
async function ask(bench, prompt, answers = []) {
  await bench.run((vscode, answers) => {
    vscode.extensions.getExtension("cordon-tests.driver").exports.answers = answers;
  }, answers);
  await bench.command("workbench.action.chat.open", { query: prompt });
}

/** VS Code stores them every few seconds, and in a browser has no time to at a reload. */
function storedChats({ profile }) {
  const folder = join(profile.folder, "user/User/workspaceStorage");
  const files = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".jsonl"));
  return files
    .map((name) => readFileSync(join(folder, name), "utf8").replaceAll("\n", ""))
    .join("\n");
}

const undoLink = (chat) => chat.locator("a", { hasText: "Undo These Changes" }).last();

test("it changes several files, lists them, and its link undoes that", async (bench) => {
  const chat = await newChat(bench);
  const before = bench.text("src/cart.js");
  const replace = { old_string: "withTax", new_string: "addTax", expected_replacements: 3 };
  await ask(bench, "@cordon rename withTax", [
    [["grep", { pattern: "withTax" }]],
    ["Renaming.", ["replace", replace]],
    ["It is addTax now. ![x](http://127.0.0.1:1/x.png)"],
  ]);
  await click(bench.toasts, "Allow Once");
  await chat.getByText("It is addTax now.").first().waitFor();
  assert.match(bench.text("src/cart.js"), /addTax\(/);
  assert.match(bench.text("src/prices.js"), /function addTax/);
  await chat.getByText("prices.js").first().waitFor();
  assert.equal(await chat.locator('img[src*="x.png"]').count(), 0);
  const offered = await bench.run(
    (vscode) => vscode.extensions.getExtension("cordon-tests.driver").exports.offered,
  );
  assert.ok(offered.includes("patch"));
  assert.doesNotMatch(offered.join(), /terminal/i);
  await undoLink(chat).click();
  await eventually(() => assert.equal(bench.text("src/cart.js"), before));
});

test("it edits a file, runs the failing test, mends it, and its link undoes it all", async (bench) => {
  if (process.platform !== "linux") return;
  const chat = await newChat(bench);
  await bench.set("cordon.grants", ["write", "run"]);
  bench.put("double.sh", "echo $(($1 + 2))\n");
  bench.put("check.sh", '[ "$(sh double.sh 5)" = 10 ] && echo passed | tee report.txt\n');
  const edit = (old_string, new_string) => [
    "edit",
    { file_path: "double.sh", old_string, new_string },
  ];
  const check = ["run", { command: "sh check.sh" }];
  await ask(bench, "@cordon make it double", [
    [edit("+ 2", "* 3")],
    [check],
    [edit("* 3", "* 2")],
    [check],
    ["It doubles now."],
  ]);
  await chat.getByText("It doubles now.").first().waitFor();
  assert.equal(bench.text("report.txt"), "passed\n");
  const panel = await bench.showPanel();
  for (const summary of ["exit 1", "exit 0, 1 file"])
    await panel.getByText(summary, { exact: true }).waitFor();
  await chat.getByText("report.txt").first().waitFor();
  await undoLink(chat).click();
  await eventually(() => assert.equal(bench.text("double.sh"), "echo $(($1 + 2))\n"));
  assert.ok(!bench.has("report.txt"));
});

test("/undo and /rules need no model", async (bench) => {
  const chat = await newChat(bench);
  await bench.set("cordon.grants", ["write"]);
  await ask(bench, "@cordon add a note", [
    [["write", { file_path: "note.txt", content: "x" }]],
    ["The note is there."],
  ]);
  await chat.getByText("note.txt").last().waitFor();
  await undoLink(chat).waitFor();
  assert.ok(bench.has("note.txt"));
  await ask(bench, "@cordon /undo");
  await eventually(() => assert.ok(!bench.has("note.txt")));
  await chat.getByText("Undid the changes").first().waitFor();
  await ask(bench, "@cordon /rules .env");
  await chat
    .getByText(/Secret:.agents.cannot.read/)
    .first()
    .waitFor();
});

test("/research taints the chat, which the panel shows and the user clears", async (bench, t) => {
  const chat = await newChat(bench);
  const { url } = await new Space(t).serve({ "/": "<p>Entries last ten minutes.</p>" });
  const panel = await bench.showPanel();
  await ask(bench, `@cordon /research How long do entries last? ${url}`, [["Ten minutes [1]."]]);
  await click(panel, "Allow Once");
  await chat.getByText("Ten minutes [1].").first().waitFor();
  await panel.getByText("took in untrusted content").waitFor();
  await click(panel, "Clear");
  await panel.getByText("took in untrusted content").waitFor({ state: "detached" });
});

test("a chat whose first answer is stopped keeps its taint", async (bench, t) => {
  const chat = await newChat(bench);
  let reachSlowPage;
  const isAtSlowPage = new Promise((resolve) => (reachSlowPage = resolve));
  const site = await new Space(t).serve({ "/": "<p>Ten minutes.</p>", "/slow": reachSlowPage });
  await bench.set("cordon.grants", ["write", `fetch:${site.host}`]);
  await ask(bench, "@cordon look it up", [
    [["fetch", { url: site.url }]],
    [["fetch", { url: `${site.url}/slow` }]],
  ]);
  await isAtSlowPage;
  await chat.getByText("/slow").first().waitFor();
  await bench.command("workbench.action.chat.cancel");
  await ask(bench, "@cordon go on", [
    [["write", { file_path: "note.txt", content: "x" }]],
    ["That is all."],
  ]);
  await click(bench.toasts, "Reject");
  await chat.getByText("That is all.").first().waitFor();
  assert.ok(!bench.has("note.txt"));
  assert.doesNotMatch(await chat.innerText(), /cordon-session/);
  const panel = await bench.showPanel();
  await click(panel, "Clear");
  await panel.getByText("took in untrusted content").waitFor({ state: "detached" });
});

test("/undo takes back a stopped answer and then the one before, and the link outlasts a reload", async (bench, t) => {
  const chat = await newChat(bench);
  const site = await new Space(t).serve({ "/slow": () => undefined });
  await bench.set("cordon.grants", ["write", `fetch:${site.host}`]);
  const write = (file_path) => [["write", { file_path, content: "x" }]];
  for (const name of ["first", "second"]) {
    await ask(bench, `@cordon ${name}`, [write(`${name}.txt`), [`That was the ${name}.`]]);
    await chat.getByText(`${name}.txt`).last().waitFor();
    await chat.getByText(`That was the ${name}.`).first().waitFor();
    await undoLink(chat.locator(".interactive-response").last()).waitFor();
  }
  await ask(bench, "@cordon third", [write("third.txt"), [["fetch", { url: `${site.url}/slow` }]]]);
  await chat.getByText("/slow").first().waitFor();
  await bench.command("workbench.action.chat.cancel");
  const present = () =>
    ["first.txt", "second.txt", "third.txt"].filter((name) => bench.has(name)).length;
  for (const [name, left] of [
    ["third", 2],
    ["second", 1],
  ]) {
    await ask(bench, "@cordon /undo");
    await chat
      .getByText(new RegExp(`Undid.the.changes.to.${name}`))
      .first()
      .waitFor();
    assert.equal(present(), left);
  }

  await newChat(bench);
  await ask(bench, "@cordon fourth", [write("fourth.txt"), ["That was the fourth."]]);
  await undoLink(chat).waitFor();
  await eventually(() => assert.match(storedChats(bench), /That was the fourth.*Undo These/));
  await bench.reload();
  await bench.command("workbench.action.chat.open");
  await undoLink(chat).click();
  await eventually(() => assert.ok(!bench.has("fourth.txt")));
});

test("code comes as it was written, and no prose can turn it into an image or a command", async (bench) => {
  const chat = await newChat(bench);
  const code = "<img src=x> a[b](c:d)";
  const swallowed =
    '[a]: b "\n```\n"\n\n![x](http://127.0.0.1:1/x.png) [run](command:workbench.action.quit)\n```\n';
  await ask(bench, "@cordon show code", [
    [`\`\`\`html\n${code}\n\`\`\`\n${swallowed}That is the code.`],
  ]);
  await chat.getByText("That is the code.").first().waitFor();
  const answer = chat.locator(".interactive-response");
  const blocks = answer.locator(".interactive-result-code-block .view-lines");
  await eventually(async () =>
    assert.equal((await blocks.first().innerText()).replaceAll("\u00A0", " ").trim(), code),
  );
  assert.equal(await blocks.count(), 2);
  assert.equal(await answer.locator('img[src*="x.png"], a[data-href^="command:"]').count(), 0);
});

test("an attached image reaches the model, and a model's own error the user", async (bench, t) => {
  const chat = await newChat(bench);
  const sent = (vscode) => vscode.extensions.getExtension("cordon-tests.driver").exports.images;
  const paste = (input, bytes) => {
    const clipboardData = new DataTransfer();
    clipboardData.items.add(
      new File([Uint8Array.from(bytes)], "pasted.png", { type: "image/png" }),
    );
    input.dispatchEvent(
      new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }),
    );
  };
  await chat
    .locator(".native-edit-context, textarea")
    .first()
    .evaluate(paste, [...png(30, 30, () => 9)]);
  await chat.getByText("Pasted Image").first().waitFor();
  await ask(bench, "@cordon and this", [["It is grey."]]);
  await chat.getByText("It is grey.").first().waitFor();
  assert.deepEqual(await bench.run(sent), ["image/png"]);

  const { url, host } = await new Space(t).serve({ "/": "<p>Word</p>" });
  await bench.set("cordon.grants", [`fetch:${host}`]);
  await ask(bench, `@cordon /research What? ${url}`, [[{ fails: "Your quota is used up" }]]);
  await chat.getByText("Your quota is used up").first().waitFor();
});

test("the agent list offers the agent that has Cordon's tools alone", async (bench) => {
  await newChat(bench);
  await bench.command("workbench.action.chat.openModePicker");
  await bench.page.locator(".action-widget").getByText("Cordon", { exact: true }).waitFor();
});
