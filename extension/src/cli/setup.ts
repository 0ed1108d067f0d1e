/** `cordon setup`: shows the change to another agent's configuration, and then makes it. */

import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { movedHome } from "../engine/machine.js";
import { HOSTS } from "../generated/names.js";
import { report } from "./commands.js";
import { type Options, refuseOperands, startEngine, UsageError } from "./options.js";
import { forPerson } from "./terminal.js";

export async function setup(options: Options): Promise<number> {
  refuseOperands(options, 1);
  const { remove, operands, grants, settings } = options;
  const host = operands[0]?.toLowerCase() ?? "";
  if (!HOSTS.includes(host)) throw new UsageError(`setup takes one of: ${HOSTS.join(", ")}.`);
  const args = {
    host,
    remove,
    home: movedHome(),
    program: [lastingNode(), join(dirname(fileURLToPath(import.meta.url)), "cordon.js")],
    options: [
      ...grants.flatMap((scope) => ["--allow", fromAnywhere(scope)]),
      ...Object.entries(settings).flatMap(([key, value]) => ["--set", `${key}=${JSON.stringify(value)}`]),
    ],
  };
  const engine = startEngine(options);
  const say = (text: string) => options.json || process.stdout.write(text);
  const preview = await engine.order("setup", { ...args, preview: true }, { format: "text" });
  if (!preview.result.success) return report(options, preview);
  const { diff, files } = preview.result;
  say(
    files.length > 0
      ? forPerson(diff)
      : `Nothing to change: Cordon is ${remove ? "not" : "already"} set up for ${host} here.\n`,
  );
  if (files.length === 0 || options.dryRun) return report(options, { ...preview, text: [] });
  if (!options.yes && !options.json && !(await isConfirmed())) return 1;
  const done = await engine.order("setup", args, { format: "text" });
  const next = remove
    ? `Cordon's entries for ${host} are removed.\n`
    : `Cordon is set up for ${host}: restart it. The entries name paths on this machine, so keep them out of version control.\n`;
  return report(options, done.result.success ? { ...done, text: [next] } : done);
}

async function isConfirmed(): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stdout.isTTY) return true;
  const terminal = (await import("node:readline/promises")).createInterface(process.stdin, process.stdout);
  const answer = await terminal.question("Make this change? [y/N] ").catch(() => "");
  terminal.close();
  return /^\s*y(es)?\s*$/i.test(answer);
}

/** Homebrew deletes a version's own folder when it upgrades, and keeps a link to the current one. */
function lastingNode(): string {
  return process.execPath.replace(/\/Cellar\/(node[^/]*)\/[^/]+\//, "/opt/$1/");
}

/** A hook runs in whichever folder the agent is in. */
function fromAnywhere(scope: string): string {
  return scope.replace(/^(read:)(?!~)(.+)/i, (_, kind: string, folder: string) => kind + resolve(folder));
}
