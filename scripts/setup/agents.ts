/** The agent programs that the stage `agents` drives, each at one version. */

import { createHash } from "node:crypto";
import { delimiter, dirname, join } from "node:path";
import { attempt, Stop } from "../shell.js";
import { fromCondaForge, provide } from "./cache.js";
import { setUpRecentNode } from "./peers.js";

const PACKAGES = [
  "@anthropic-ai/claude-code@2.1.358",
  "@google/gemini-cli@0.72.0",
  "@github/copilot@1.0.102",
  "@openai/codex@0.177.3",
  "opencode-ai@1.19.5",
];

/** Gives the folder of their programs. */
export function setUpAgents(): string {
  const PATH = [dirname(setUpRecentNode()), process.env.PATH].join(delimiter);
  const install = (folder: string) =>
    attempt("npm", ["install", "--silent", "--prefix", folder, ...PACKAGES], { PATH });
  const versions = createHash("sha256").update(PACKAGES.join()).digest("hex").slice(0, 8);
  const folder = provide(`agents-${versions}`, "Installing five agents", install);
  if (folder) return join(folder, "node_modules", ".bin");
  throw new Stop("The agents could not be installed from npm.");
}

/** The shell in which agents run a hook on Windows. */
export function setUpPowerShell(): string {
  const folder = fromCondaForge("conda-powershell-7", ["powershell=7"]);
  if (folder) return join(folder, "bin", "pwsh");
  throw new Stop("PowerShell could not be installed from conda-forge.");
}
