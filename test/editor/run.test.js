/** Commands in the installed package: their request, their card, and the user's saves. */

import assert from "node:assert/strict";
import { click, eventually } from "../../scripts/editor/workbench.ts";
import { madeUp } from "../support/sandbox.js";
import { testsInWindow, TRUSTING } from "./window.js";

const test = process.platform === "linux" ? testsInWindow(TRUSTING) : () => undefined;

async function typeAndSave(vscode, name) {
  const uri = vscode.Uri.joinPath(vscode.workspace.workspaceFolders[0].uri, name);
  const editor = await vscode.window.showTextDocument(uri);
  await editor.edit((edit) => edit.insert(new vscode.Position(0, 0), "typed "));
  await editor.document.save();
}

test("a command is shown whole, streams masked, is stopped, and is undone without the user's save", async (bench) => {
  const token = `ghp_${madeUp(36)}`;
  bench.put("token.txt", `${token}\n`);
  bench.put("mine.txt", "saved\n");
  const panel = await bench.showPanel();
  const call = bench.call("run", {
    command: "echo made > made.txt\ncat token.txt; sleep 600 # \u202e",
  });
  await panel.locator(".approval").getByText("sleep 600 # ‹U+202E›").waitFor();
  assert.equal(await panel.getByRole("button", { name: "Stop" }).count(), 0);
  await click(panel, "Allow Once");
  await panel.getByLabel("The command's output").getByText("⟦secret:github").waitFor();
  assert.equal((await bench.call("ls", {})).success, true);
  await bench.run(typeAndSave, "mine.txt");
  await click(panel, "Stop");

  assert.deepEqual((await call).files, [{ file_path: "made.txt", action: "create" }]);
  await panel.getByText("exit 137, 1 file").waitFor();
  await panel.locator(".added").getByText("made").waitFor();
  assert.ok(!(await panel.locator("body").innerText()).includes(token));
  await click(panel, "Undo");
  await eventually(() => assert.ok(!bench.has("made.txt")));
  assert.equal(bench.text("mine.txt"), "typed saved\n");
});

test("a notification only offers a command that it shows whole", async (bench) => {
  const short = bench.call("run", { command: "echo short" });
  await bench.toasts.getByText("run “echo short”").waitFor();
  await click(bench.toasts, "Allow Once");
  assert.equal((await short).output, "short\n");

  const long = bench.call("run", { command: "echo one\necho two" });
  await bench.toasts.getByText("run a command").waitFor();
  assert.equal(await bench.toasts.getByRole("button", { name: /Allow/ }).count(), 0);
  await click(bench.toasts, "Reject");
  assert.equal((await long).code, "rejected");
});
