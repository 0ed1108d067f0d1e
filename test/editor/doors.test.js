/**
 * Other agents beside the installed package: setting them up, VS Code's own MCP client, and their
 * changes in the panel.
 */

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { click, eventually, turnTo } from "../../scripts/editor/workbench.ts";
import { testsInWindow, TRUSTING } from "./window.js";

const test = testsInWindow({
  ...TRUSTING,
  "chat.disableAIFeatures": false,
  "cordon.limits.callsPerMinute": 0,
});

async function fromPalette(bench, command) {
  const done = bench.command(command);
  const pick = (label) => bench.page.locator(".quick-input-list").getByText(label).click();
  await pick("VS Code's agent mode");
  if (command === "cordon.setup") await pick("Strict");
  await bench.page.locator(".monaco-editor").getByText("mcp.json").first().waitFor();
  await click(bench.toasts, "Apply");
  await done;
}

/** Calls a tool of the server, as VS Code's own client has registered it. */
function invoke(bench, name, input) {
  const act = async (vscode, name, input) => {
    const tool = vscode.lm.tools.find((tool) => new RegExp(`^mcp_.*_${name}$`).test(tool.name));
    const { content } = await vscode.lm.invokeTool(tool.name, { input });
    return content.map((part) => part.value).join("");
  };
  return bench.run(act, name, input);
}

test("the palette shows the entries and adds them, and the hook runs", async (bench) => {
  await fromPalette(bench, "cordon.setup");
  const { hooks } = JSON.parse(bench.text(".github/hooks/cordon-vscode.json"));
  const { stdout } = spawnSync("sh", ["-c", hooks.PreToolUse[0].command], {
    input: JSON.stringify({ tool_name: "read_file", tool_input: { filePath: ".env" } }),
    env: { ...process.env, ...bench.profile.env },
    encoding: "utf8",
  });
  assert.match(stdout, /"deny"/);
  assert.match(stdout, /own file and shell tools off/);
});

test("the palette's doctor starts the server and the hook", async (bench) => {
  await fromPalette(bench, "cordon.setup");
  await bench.command("cordon.doctor");
  const report = (vscode) =>
    vscode.workspace.textDocuments.find(({ uri }) => uri.path.includes("Doctor"))?.getText();
  await eventually(async () =>
    assert.match(await bench.run(report), /works +The server starts.*\s+works +The hook denies/),
  );
});

test("VS Code's own MCP client reads and edits, and the panel shows the change and undoes it", async (bench) => {
  const file_path = "src/prices.js";
  const before = bench.text(file_path);
  await fromPalette(bench, "cordon.setup");
  const panel = await bench.showPanel();
  await turnTo(panel, "Changes");
  const hasTools = (vscode) => vscode.lm.tools.some(({ name }) => /^mcp_.*_edit$/.test(name));
  await eventually(async () => {
    await bench.command("workbench.mcp.startServer", "*", { waitForLiveTools: true });
    assert.ok(await bench.run(hasTools));
  });
  assert.match(await invoke(bench, "read", { file_path }), /function withTax/);

  const rename = { file_path, old_string: "function withTax", new_string: "function taxed" };
  const edit = invoke(bench, "edit", rename);
  await click(bench.page.locator(".monaco-dialog-box"), "Yes");
  await click(bench.toasts, "Respond");
  await bench.page.locator(".quick-input-list").getByText("Allow Once").click();
  assert.match(await edit, /change_id/);
  assert.match(bench.text(file_path), /function taxed/);

  await click(panel.locator("article", { hasText: "prices.js" }), "Undo");
  await eventually(() => assert.equal(bench.text(file_path), before));
});

test("the palette removes the entries again", async (bench) => {
  await fromPalette(bench, "cordon.setup");
  assert.ok(bench.has(".vscode/mcp.json"));
  await fromPalette(bench, "cordon.removeSetup");
  assert.ok(!bench.has(".vscode/mcp.json"));
});
