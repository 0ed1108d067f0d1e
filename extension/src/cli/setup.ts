/** `cordon setup`: shows the change to another agent's configuration, and then makes it. */

import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { movedHome, stableNodePath } from "../engine/machine.js";
import { HOSTS } from "../generated/names.js";
import { report } from "./commands.js";
import { type Options, refuseOperands, startEngine, UsageError } from "./options.js";
import { forPerson } from "./terminal.js";

const STRICT =
  "Its own shell is still unguarded, and its own file tools mask nothing. " +
  "Add --strict, which is recommended, to have Cordon's tools stand in for them.";
const DOCTOR = '"cordon doctor" tries it all, and says what is still open.';

export async function setup(options: Options): Promise<number> {
  refuseOperands(options, 1);
  const { remove, strict, operands } = options;
  const host = operands[0]?.toLowerCase() ?? "";
  if (!HOSTS.includes(host)) throw new UsageError(`setup takes one of: ${HOSTS.join(", ")}.`);
  const args = {
    host,
    remove,
    strict,
    home: movedHome(),
    program: [
      stableNodePath(process.execPath),
      join(dirname(fileURLToPath(import.meta.url)), "cordon.js"),
    ],
    options: optionsToPassOn(options),
  };
  const engine = startEngine(options);
  const say = (text: string) => {
    if (!options.json) process.stdout.write(text);
  };
  const preview = await engine.order("setup", { ...args, preview: true }, { format: "text" });
  if (!preview.result.success) return report(options, preview);
  const { diff, files } = preview.result;
  if (files.length > 0) say(forPerson(diff));
  else say(`Nothing to change: Cordon is ${remove ? "not" : "already"} set up for ${host} here.\n`);
  if (files.length === 0 || options.dryRun) return report(options, { ...preview, text: [] });
  if (!options.yes && !options.json && !(await isConfirmed())) return 1;
  const done = await engine.order("setup", args, { format: "text" });
  if (!done.result.success) return report(options, done);
  const lines = remove
    ? [`Cordon's entries for ${host} are removed.`]
    : adviceAfterSetup(host, done.result.conditions, strict);
  return report(options, { ...done, text: lines.map((line) => `${line}\n`) });
}

/** Gives `--allow` and `--set` as the words with which the agent is to start Cordon. */
function optionsToPassOn({ grants, assignments }: Options): string[] {
  const words: string[] = [];
  for (const scope of grants) words.push("--allow", withAbsoluteFolder(scope));
  for (const { key, value } of assignments) words.push("--set", `${key}=${JSON.stringify(value)}`);
  return words;
}

function adviceAfterSetup(host: string, conditions: string[], isStrict = false): string[] {
  const lines = [
    `Cordon is set up for ${host}: restart it. ` +
      "The entries name paths on this machine, so keep them out of version control.",
    ...conditions,
  ];
  if (!isStrict) lines.push(STRICT);
  lines.push(DOCTOR);
  return lines;
}

async function isConfirmed(): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stdout.isTTY) return true;
  const { createInterface } = await import("node:readline/promises");
  const terminal = createInterface(process.stdin, process.stdout);
  const answer = await terminal.question("Make this change? [y/N] ").catch(() => "");
  terminal.close();
  return /^\s*y(es)?\s*$/i.test(answer);
}

/** Makes a `read:` grant absolute, since a hook runs in whichever folder the agent is in. */
function withAbsoluteFolder(scope: string): string {
  return scope.replace(
    /^(read:)(?!~)(.+)/i,
    (_, kind: string, folder: string) => kind + resolve(folder),
  );
}
