/** Runs the command that the command line names. */

import { VERSION } from "../version.js";
import { call } from "./call.js";
import { audit, changes, check, memory, pause, token, undo } from "./commands.js";
import { help } from "./help.js";
import { hook } from "./hook.js";
import { mcp } from "./mcp.js";
import { parseCommandLine, UsageError } from "./options.js";
import { setup } from "./setup.js";

const COMMANDS = new Map(
  Object.entries({ call, mcp, hook, setup, check, changes, undo, audit, token, memory, pause, resume: pause }),
);

async function run(words: string[]): Promise<number> {
  const options = parseCommandLine(words);
  if (options.version || options.help || options.command === "help") {
    const topic = options.command === "help" ? options.operands[0] : options.command;
    process.stdout.write(options.version ? `cordon ${VERSION}\n` : help(topic));
    return 0;
  }
  const command = COMMANDS.get(options.command ?? "");
  if (!command) throw new UsageError(options.command ? `There is no command "${options.command}".` : "Name a command.");
  return command(options);
}

/** Gives the exit status. */
export async function main(words: string[]): Promise<number> {
  // A reader that has gone away, such as `head`, is no failure worth a trace.
  process.stdout.on("error", () => process.exit(1));
  try {
    return await run(words);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    process.stderr.write(`cordon: ${error.message}\nRun "cordon --help" for the commands and options.\n`);
    return 2;
  }
}
