/* global HOOK, VARIABLES -- `setup` puts them in the place of this line. */

import { spawnSync } from "node:child_process";

export const Cordon = async ({ directory }) => ({
  "tool.execute.before": async ({ tool }, { args }) => {
    if (tool.startsWith("cordon_")) return;
    const input = JSON.stringify({ cwd: directory, tool_name: tool, tool_input: args ?? {} });
    const env = { ...process.env, ...VARIABLES };
    const hook = spawnSync(HOOK[0], HOOK.slice(1), {
      input,
      env,
      encoding: "utf8",
      timeout: 30_000,
    });
    if (hook.status !== 0)
      throw new Error(`Cordon could not check this call. ${hook.error ?? hook.stderr}`);
    if (hook.stdout) throw new Error(JSON.parse(hook.stdout).reason);
  },
});
