/** What a new process costs, beside one that does nothing. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { compare } from "./measure.js";

export async function benchStart(scratch: string): Promise<void> {
  const root = join(scratch, "start");
  // Extra certificates in the environment would slow both sides, and flatter the ratio.
  const env = { CORDON_HOME: join(scratch, "state") };
  cpSync("test-workspace", root, { recursive: true });
  const node = (args: string[], input = {}) =>
    execFileSync(process.execPath, args, { env, input: JSON.stringify(input), encoding: "utf8" });
  const event = (file_path: string) => ({
    cwd: root,
    tool_name: "Read",
    tool_input: { file_path },
  });
  const hook = ["hook", "--host", "claude"];
  const cases = [
    {
      work: "The hook, with no objection",
      aim: 3,
      args: hook,
      input: event("src/cart.js"),
      expected: /^$/,
    },
    { work: "The hook, denying", aim: 3, args: hook, input: event(".env"), expected: /"deny"/ },
    {
      work: "A first `cordon call`",
      args: ["call", "--root", root],
      input: { tool: "read", args: { path: "src/cart.js" } },
      expected: /"success":true/,
    },
  ];
  for (const { work, aim, args, input, expected } of cases) {
    const cordon = () => assert.match(node(["dist/cordon.js", ...args], input), expected);
    await compare({
      work,
      peer: "an empty Node",
      aim,
      rounds: 20,
      cordon,
      other: () => node(["--eval", ""]),
    });
  }
}
