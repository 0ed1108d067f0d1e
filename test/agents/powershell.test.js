/** The hook's command for Windows, in the real PowerShell. */

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { setUpPowerShell } from "../../scripts/setup/agents.ts";
import { CommandSpace } from "../support/sandbox.js";

const POWERSHELL = setUpPowerShell();

test("in PowerShell the hook denies, lets ordinary work pass, and fails closed", (t) => {
  const space = new CommandSpace(t, { "it's private/a.txt": "" });
  assert.equal(space.cli(["setup", "copilot", "--set", `deny=["it's private/"]`]).status, 0);
  const { hooks } = JSON.parse(space.text(".github/hooks/cordon-copilot.json"));
  const written = hooks.preToolUse[0].powershell;
  const ask = (path, command = written) =>
    spawnSync(POWERSHELL, ["-NoProfile", "-NonInteractive", "-Command", command], {
      input: JSON.stringify({
        cwd: space.root,
        tool_name: "Read",
        tool_input: { file_path: path },
      }),
      env: {
        HOME: space.user,
        PATH: space.env.PATH,
        DOTNET_ROOT: join(dirname(POWERSHELL), "../lib/dotnet"),
        DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: "1",
      },
      encoding: "utf8",
    });

  assert.match(ask("it's private/a.txt").stdout, /"deny"/);
  const ordinary = ask("b.txt");
  assert.deepEqual([ordinary.status, ordinary.stdout], [0, ""]);
  assert.equal(ask("b.txt", written.replace("cordon.js", "gone.js")).status, 2);
  assert.equal(ask("b.txt", written.replace(/& \S+/, "& gone")).status, 2);
});
