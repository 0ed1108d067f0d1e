/** Runs the command that the command line names. */

import { VERSION } from "../version.js";
import { call } from "./call.js";
import { audit, changes, check, doctor, memory, pause, state, token, undo } from "./commands.js";
import { help } from "./help.js";
import { hook } from "./hook.js";
import { mcp } from "./mcp.js";
import { parseCommandLine, UsageError } from "./options.js";
import { run } from "./run.js";
import { setup } from "./setup.js";
import { stopBetweenChanges } from "./signals.js";

const COMMANDS = new Map(
  Object.entries({
    call,
    run,
    mcp,
    hook,
    setup,
    doctor,
    check,
    changes,
    undo,
    audit,
    token,
    memory,
    state,
    pause,
    resume: pause,
  }),
);

async function dispatch(words: string[]): Promise<number> {
  const options = parseCommandLine(words);
  if (options.version) {
    process.stdout.write(`cordon ${VERSION}\n`);
    return 0;
  }
  if (options.help || options.command === "help") {
    const topic = options.command === "help" ? options.operands[0] : options.command;
    process.stdout.write(help(topic));
    return 0;
  }
  if (!options.command) throw new UsageError("Name a command.");
  const command = COMMANDS.get(options.command);
  if (!command) throw new UsageError(`There is no command "${options.command}".`);
  return command(options);
}

/** Runs a command line, and gives its exit status. */
export async function main(words: string[]): Promise<number> {
  // A reader that has gone away, such as `head`, is no failure worth a trace.
  process.stdout.on("error", () => process.exit(1));
  stopBetweenChanges();
  try {
    return await dispatch(words);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    process.stderr.write(
      `cordon: ${error.message}\nRun "cordon --help" for the commands and options.\n`,
    );
    return 2;
  }
}
