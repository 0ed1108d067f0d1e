/** Other agents beside the installed package: setting them up, VS Code's own MCP client, and their changes in the panel. */

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { after, before, test } from "node:test";
import { click, eventually, Workbench } from "../../scripts/editor/workbench.ts";

const bench = new Workbench();
before(() =>
  bench.open({
    "security.workspace.trust.enabled": false,
    "chat.disableAIFeatures": false,
    "cordon.limits.callsPerMinute": 0,
  }),
);
after(() => bench.close());

async function fromPalette(command) {
  const done = bench.command(command);
  await bench.page.locator(".quick-input-list").getByText("VS Code's agent mode").click();
  await bench.page.locator(".monaco-editor").getByText("mcp.json").first().waitFor();
  await click(bench.page.locator(".notifications-toasts"), "Apply");
  await done;
}

/** A tool of the server, as VS Code's own client has registered it. */
function invoke(name, input) {
  const act = async (vscode, name, input) => {
    const tool = vscode.lm.tools.find((tool) => new RegExp(`^mcp_.*_${name}$`).test(tool.name));
    return (await vscode.lm.invokeTool(tool.name, { input })).content.map((part) => part.value).join("");
  };
  return bench.run(act, name, input);
}

test("the palette shows the entries and adds them, and the hook runs", async () => {
  await fromPalette("cordon.setup");
  const { command } = JSON.parse(bench.text(".github/hooks/cordon-vscode.json")).hooks.PreToolUse[0];
  const input = JSON.stringify({ tool_name: "read_file", tool_input: { filePath: ".env" } });
  const env = { ...process.env, ...bench.profile.env };
  assert.match(spawnSync("sh", ["-c", command], { input, env, encoding: "utf8" }).stdout, /"deny"/);
});

test("VS Code's own MCP client reads and edits, and the panel shows the change and undoes it", async () => {
  const [panel, before] = [await bench.showPanel(), bench.text("src/prices.js")];
  await panel.getByRole("tab", { name: "Changes" }).click();
  await eventually(async () => {
    await bench.command("workbench.mcp.startServer", "*", { waitForLiveTools: true });
    assert.ok(await bench.run((vscode) => vscode.lm.tools.some(({ name }) => /^mcp_.*_edit$/.test(name))));
  });
  assert.match(await invoke("read", { file_path: "src/prices.js" }), /function withTax/);
  const edit = invoke("edit", {
    file_path: "src/prices.js",
    old_string: "function withTax",
    new_string: "function taxed",
  });
  await click(bench.page.locator(".monaco-dialog-box"), "Yes");
  await click(bench.page.locator(".notifications-toasts"), "Respond");
  await bench.page.locator(".quick-input-list").getByText("Allow Once").waitFor();
  await bench.page.locator(".quick-input-list").getByText("Allow Once").click();
  assert.match(await edit, /change_id/);
  assert.match(bench.text("src/prices.js"), /function taxed/);
  await click(panel.locator("article", { hasText: "prices.js" }), "Undo");
  await eventually(() => assert.equal(bench.text("src/prices.js"), before));
});

test("the palette removes the entries again", async () => {
  await fromPalette("cordon.removeSetup");
  assert.throws(() => bench.text(".vscode/mcp.json"));
});
