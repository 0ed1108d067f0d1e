/** What a new process costs, beside one that does nothing. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { compare } from "./measure.js";

export async function benchStart(scratch: string): Promise<void> {
  const [root, env] = [join(scratch, "start"), { ...process.env, CORDON_HOME: join(scratch, "state") }];
  cpSync("test-workspace", root, { recursive: true });
  const node = (args: string[], input = {}) =>
    execFileSync(process.execPath, args, { env, input: JSON.stringify(input), encoding: "utf8" });
  const event = (file_path: string) => ({ cwd: root, tool_name: "Read", tool_input: { file_path } });
  for (const [work, plus, args, input, expected] of [
    ["The hook, with no objection", 60, ["hook", "--host", "claude"], event("src/cart.js"), /^$/],
    ["The hook, denying", 60, ["hook", "--host", "claude"], event(".env"), /"deny"/],
    [
      "A first `cordon call`",
      200,
      ["call", "--root", root],
      { tool: "read", args: { path: "src/cart.js" } },
      /"success":true/,
    ],
  ] as const) {
    const cordon = () => assert.match(node(["dist/cordon.js", ...args], input), expected);
    await compare({
      work,
      peer: "an empty Node",
      aim: { plus },
      rounds: 20,
      cordon,
      other: () => node(["--eval", ""]),
    });
  }
}
