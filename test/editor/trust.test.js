/**
 * Workspace trust. It has a window of its own, since trust cannot be taken back without a reload.
 */

import assert from "node:assert/strict";
import { click, eventually, turnTo } from "../../scripts/editor/workbench.ts";
import { Space } from "../support/space.js";
import { testsInWindow } from "./window.js";

const test = testsInWindow({ "cordon.grants": ["write"] });

test("an untrusted workspace is read-only until the user trusts it", async (bench, t) => {
  const edit = () =>
    bench.call("edit", { file_path: "a.txt", old_string: "one", new_string: "two" });
  bench.put("a.txt", "one\n");
  assert.equal((await bench.call("read", { file_path: "a.txt" })).content, "one\n");
  assert.equal((await edit()).code, "read_only");

  // What another door has changed can be reviewed and kept there too.
  bench.put("b.txt", "one\n");
  const space = Object.assign(new Space(t), { root: bench.profile.project });
  Object.assign(space.env, bench.profile.env);
  await space.process().ok("edit", { file_path: "b.txt", old_string: "one", new_string: "two" });
  const panel = await bench.showPanel();
  await turnTo(panel, "Review");
  await click(panel.locator(".entry", { hasText: "edit, by cordon call" }), "Keep");
  await panel.getByText("Nothing waits for review").waitFor();

  await bench.command("workbench.trust.manage");
  const editor = bench.page.locator(".workspace-trust-editor");
  await editor
    .getByRole("button", { name: /^Trust/ })
    .first()
    .click();
  await eventually(async () => assert.ok(await bench.run((vscode) => vscode.workspace.isTrusted)));
  assert.equal((await edit()).success, true);
});
