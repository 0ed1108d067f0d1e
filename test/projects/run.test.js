/** Real projects' own tests through `run`, with the user's real toolchains and no setting but the grant. */

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { test } from "node:test";
import { PROJECTS, setUpProject } from "../../scripts/setup/projects.ts";
import { withRun } from "../support/sandbox.js";
import { Space } from "../support/space.js";

function agentIn(space, path) {
  return withRun(space.agent({ roots: [{ path }], grants: ["run", "write"] }));
}

for (const [kind, project] of Object.entries(PROJECTS)) {
  test(`${kind}: the tests of ${project.name} pass as they do outside`, async (t) => {
    const cwd = setUpProject(project);
    const agent = agentIn(new Space(t), cwd);
    if (kind === "cargo") await agent.run("cargo clean");
    const inside = await agent.run(project.test, { timeout_seconds: 900 });
    assert.equal(inside.exit_code, 0, inside.output);
    const outside = execSync(`(${project.test}) 2>&1`, { cwd, encoding: "utf8" });
    assert.deepEqual(inside.output.match(project.tally), [...outside.match(project.tally)]);
    t.diagnostic(`${outside.match(project.tally).join(", ")}. ${inside.warnings ?? ""}`);
  });
}

test("a formatter's run over a project is undone to the byte", async (t) => {
  const space = new Space(t);
  const cwd = setUpProject(PROJECTS.python);
  const agent = agentIn(space, cwd);
  const before = space.snapshot(cwd);
  const result = await agent.run(".venv/bin/python -B -m black --line-length 60 .");
  assert.ok(result.files.length >= 5, result.output);
  assert.notDeepEqual(space.snapshot(cwd), before);
  await agent.ok("undo", { change_id: result.change_id });
  assert.deepEqual(space.snapshot(cwd), before);
});
