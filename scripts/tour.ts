/** A few calls through the built command line, with their real results. */

import { spawnSync } from "node:child_process";
import type { Profile } from "./editor/profile.js";
import { say, Stop } from "./shell.js";

const STOPS = [
  {
    title: "Read a window of a file",
    tool: "read",
    args: { file_path: "src/cart.js", start_line: 8, line_count: 6 },
  },
  {
    title: "Rename, if there are exactly three matches",
    tool: "edit",
    args: {
      file_path: "src/cart.js",
      old_string: "subtotal",
      new_string: "netTotal",
      expected_replacements: 3,
    },
  },
  {
    title: "Make two edits in one write",
    tool: "multiedit",
    args: {
      file_path: "src/prices.js",
      edits: [
        { old_string: "TAX_RATE = 0.19", new_string: "TAX_RATE = 0.21" },
        { old_string: '"en-GB"', new_string: '"nl-NL"' },
      ],
    },
  },
  {
    title: "Try to leave the workspace",
    tool: "read",
    args: { file_path: "../secret.env" },
    isRefused: true,
  },
  {
    title: "Try a secret file inside it",
    tool: "read",
    args: { file_path: ".env" },
    isRefused: true,
  },
];

export function playTour({ project, env }: Profile): void {
  const options = ["--root", project, "--allow", "write", "--format", "text"];
  const command = ["dist/cordon.js", "call", ...options];
  for (const { title, tool, args, isRefused } of STOPS) {
    const input = JSON.stringify({ tool, args });
    console.log();
    say(title);
    console.log(`${input}\n`);
    const { status } = spawnSync(process.execPath, command, {
      input,
      env: { ...process.env, ...env },
      stdio: ["pipe", "inherit", "inherit"],
    });
    if (status !== (isRefused ? 1 : 0)) throw new Stop(`The tour went wrong at "${title}".`);
  }
  console.log();
}
