/** Reads the command line, and starts an engine by it. */

import { dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { Engine } from "../engine/engine.js";
import { describeMachine } from "../engine/machine.js";
import type { Assignment, Format, RootConfig } from "../generated/protocol.js";
import { withV8Flags } from "./tuning.js";

/** The commands that take an option, where not all do. */
const TAKEN_BY: Record<string, string[]> = {
  diff: ["changes"],
  since: ["undo"],
  http: ["mcp"],
  results: ["mcp"],
  host: ["hook"],
  "follow-worktree": ["mcp", "hook"],
  strict: ["setup", "hook"],
  timeout: ["run"],
  expires: ["token create"],
  grace: ["token rotate"],
  remove: ["setup"],
  "dry-run": ["setup"],
  yes: ["setup"],
};

const FORMATS: Format[] = ["json", "text"];

export class UsageError extends Error {}

export type Options = ReturnType<typeof parseCommandLine>;

export function parseCommandLine(args: string[]) {
  const { values, positionals } = asUsage(() =>
    parseArgs({
      args: withPortAsOperand(args),
      allowPositionals: true,
      options: {
        root: { type: "string", multiple: true },
        allow: { type: "string", multiple: true, default: [] },
        set: { type: "string", multiple: true, default: [] },
        format: { type: "string", default: "json" },
        since: { type: "string" },
        diff: { type: "boolean" },
        json: { type: "boolean" },
        http: { type: "boolean" },
        host: { type: "string" },
        results: { type: "string" },
        strict: { type: "boolean" },
        "follow-worktree": { type: "boolean" },
        timeout: { type: "string" },
        expires: { type: "string" },
        grace: { type: "string" },
        remove: { type: "boolean" },
        "dry-run": { type: "boolean" },
        yes: { type: "boolean", short: "y" },
        help: { type: "boolean", short: "h" },
        version: { type: "boolean", short: "V" },
      },
    }),
  );
  const { root: roots, allow: grants, set, format, "dry-run": dryRun, ...rest } = values;
  const known = FORMATS.find((name) => name === format);
  if (!known) throw new UsageError(`--format is json or text, not "${format}".`);
  refuseOthersOptions(values, positionals);
  const [command, ...operands] = positionals;
  const assignments = set.map(parseSetting);
  return { ...rest, command, operands, roots, grants, assignments, format: known, dryRun };
}

/** Splits `--http=PORT` in two. The port is optional, so it is read as an operand. */
function withPortAsOperand(args: string[]): string[] {
  const isHttpOption = (word: string, at: number) =>
    word.startsWith("--http=") && !args.slice(0, at).includes("--");
  return args.flatMap((word, at) => (isHttpOption(word, at) ? word.split("=") : word));
}

/** Refuses an option that only other commands take. */
function refuseOthersOptions(given: object, positionals: string[]): void {
  const commandLine = positionals.join(" ");
  for (const [name, takenBy] of Object.entries(TAKEN_BY)) {
    const isTaken = takenBy.some((command) => commandLine.startsWith(command));
    if (name in given && !isTaken)
      throw new UsageError(`Only ${takenBy.join(" or ")} takes --${name}.`);
  }
}

/** The folders of `--root`. With `--follow-worktree`, they are those of the checkout at `folder`. */
export function rootsOf(options: Options, folder = "."): RootConfig[] {
  const follows = options["follow-worktree"] ? resolve(folder) : undefined;
  return (options.roots ?? ["."]).map((root) => ({ path: resolve(root), follows }));
}

/** The project that a folder lies in, as the only root. */
export function projectAround(folder: string): RootConfig[] {
  return [{ path: resolve(folder), is_inside: true }];
}

export function startEngine(options: Options, roots = rootsOf(options)): Engine {
  const { command, grants, assignments } = options;
  const config = {
    ...describeMachine(),
    process: `cordon ${command} (process ${process.pid})`,
    roots,
    settings: {},
    assignments,
    grants,
    trusted: true,
    can_ask: false,
    current_folder: process.cwd(),
  };
  const servesCalls = command === "call" || command === "mcp";
  const coreFolder = dirname(fileURLToPath(import.meta.url));
  const engine = withV8Flags(servesCalls, () => new Engine(coreFolder, config));
  const problem = engine.problem();
  if (problem !== undefined) throw new UsageError(problem);
  // A hook starts anew for each call, and an agent reads what it prints.
  if (command !== "hook")
    for (const notice of engine.notices()) process.stderr.write(`cordon: ${notice}\n`);
  return engine;
}

export function refuseOperands({ command, operands }: Options, most = 0): void {
  if (operands.length > most)
    throw new UsageError(`${command} does not take "${operands.slice(most).join(" ")}".`);
}

function parseSetting(assignment: string): Assignment {
  const at = assignment.indexOf("=");
  if (at < 1) throw new UsageError(`--set takes KEY=JSON, not "${assignment}".`);
  const key = assignment.slice(0, at).trim();
  const hint =
    `The value of --set ${key} is not JSON. ` +
    `Text needs its quotes, as in 'encoding="shift_jis"'.`;
  const json = assignment.slice(at + 1);
  const value = asUsage((): unknown => JSON.parse(json), hint);
  return { key, value };
}

function asUsage<T>(parse: () => T, message?: string): T {
  try {
    return parse();
  } catch (error) {
    throw new UsageError(message ?? (error as Error).message);
  }
}
