/** Runs commands in Anthropic's sandbox runtime: a line of JSON in, and a line out. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

const [library = "", root = ""] = process.argv.slice(2);
const { SandboxManager } = await import(library);
process.chdir(root);
await SandboxManager.initialize({
  network: { allowedDomains: [], deniedDomains: [] },
  filesystem: { denyRead: [".env"], allowWrite: ["."], denyWrite: [] },
});
for await (const line of createInterface(process.stdin)) {
  const wrapped = await SandboxManager.wrapWithSandbox(JSON.parse(line));
  const [code] = await once(spawn(wrapped, { shell: true, stdio: "ignore" }), "exit");
  SandboxManager.cleanupAfterCommand();
  console.log(code);
}
