/** `cordon run`: a person's command under the rules, with its output as it comes. */

import { join, resolve, sep } from "node:path";
import { cancel, newCancelFlag } from "../engine/cancel.js";
import { finished } from "../engine/driver.js";
import type { Reply, ToolOutputs, ToolResult } from "../generated/protocol.js";
import { withVisibleControls } from "../plain-text.js";
import { type Options, projectAround, startEngine, UsageError } from "./options.js";
import { insteadOfStopping } from "./signals.js";

/** A person can stop a command themselves, so by default it gets all the time that there is. */
const MOST_SECONDS = 86_400;
/** These two statuses mean what they do for the programs `timeout` and `env`. */
const TIMED_OUT = 124;
const NOT_RUN = 125;

type Ran = Extract<ToolResult, { success: true }> & ToolOutputs["run"] & { change_id?: string };

export async function run(options: Options): Promise<number> {
  if (options.operands.length === 0) throw new UsageError("Name a command: cordon run -- COMMAND");
  const timeout_seconds = Number(options.timeout ?? MOST_SECONDS);
  if (!(timeout_seconds > 0)) throw new UsageError("--timeout takes a number of seconds.");
  const roots = options.roots ? undefined : projectAround(".");
  const engine = startEngine({ ...options, grants: [...options.grants, "run"] }, roots);
  const args = { command: asLine(options.operands), cwd: startIn(options.roots), timeout_seconds };

  const cancelFlag = newCancelFlag();
  let statusBySignal: number | undefined;
  insteadOfStopping((status) => {
    statusBySignal = status;
    cancel(cancelFlag);
  });
  const show = (output?: string) => {
    if (output && !options.json) process.stdout.write(output);
  };
  const { result } = finished(await engine.call({ tool: "run", args }, {}, cancelFlag, show));
  engine.endChores();

  const status = report(options, result);
  return statusBySignal ?? status;
}

/** Says how the command ended and what it changed, and gives the exit status for that. */
function report(options: Options, result: Reply["result"]): number {
  if (options.json) process.stdout.write(`${JSON.stringify(result)}\n`);
  const say = (message: string) => {
    if (!options.json) process.stderr.write(`cordon: ${withVisibleControls(message)}\n`);
  };
  for (const warning of result.warnings ?? []) say(warning);
  if (!result.success) {
    say(result.error);
    return NOT_RUN;
  }
  const { exit_code, timed_out, files, change_id } = result as Ran;
  const count = `${files.length} ${files.length === 1 ? "file" : "files"}`;
  if (timed_out) say("The time ran out.");
  if (change_id) say(`It changed ${count}. "cordon undo ${change_id}" takes that back.`);
  return timed_out ? TIMED_OUT : exit_code;
}

/** One word is a shell line. Several are a program and its arguments, each as it is. */
function asLine(words: string[]): string {
  const quoted = (word: string) =>
    /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
  return (words.length === 1 ? words : words.map(quoted)).join(" ");
}

/** Gives the folder for the command: the current one, unless the given roots are elsewhere. */
function startIn(roots: string[] | undefined): string | undefined {
  const here = process.cwd();
  if (roots === undefined) return here;
  const holdsHere = (root: string) => join(here, sep).startsWith(join(resolve(root), sep));
  return roots.some(holdsHere) ? here : undefined;
}
