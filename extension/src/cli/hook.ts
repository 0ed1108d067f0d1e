/**
 * `cordon hook`: carries another agent's event to the core, and its reply back. Any failure ends in
 * status 2, which blocks the call.
 */

import { homedir } from "node:os";
import {
  type Options,
  projectAround,
  refuseOperands,
  rootsOf,
  startEngine,
  UsageError,
} from "./options.js";

const BLOCKED = 2;

export async function hook(options: Options): Promise<number> {
  refuseOperands(options);
  if (options.host === undefined) throw new UsageError("hook takes --host HOST.");
  process.stdout.removeAllListeners("error").on("error", () => process.exit(BLOCKED));
  const chunks: Buffer[] = [];
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) chunks.push(chunk);
  const text = Buffer.concat(chunks).toString().trim();
  const folder = folderOf(text);
  // From a worktree, the agent's own tools can still reach the first checkout.
  const checkouts = [
    ...rootsOf(options, folder),
    ...rootsOf({ ...options, "follow-worktree": false }),
  ];
  const engine = startEngine(options, options.roots ? checkouts : projectAround(folder));
  const { result } = await engine.order("hook", {
    host: options.host,
    text,
    user_folder: homedir(),
    strict: options.strict,
  });
  if (!result.success)
    throw new Error(`The call is blocked, since Cordon could not check it. ${result.error}`);
  const failure = await new Promise((resolve) => process.stdout.write(result.reply, resolve));
  // Exit at once, or the agent would wait while Node takes its heap and the core apart.
  process.exit(failure ? BLOCKED : 0);
}

/** Gives the event's working folder. If it names none, the core says what is wrong with it. */
function folderOf(event: string): string {
  try {
    const { cwd } = JSON.parse(event) as { cwd?: unknown };
    return typeof cwd === "string" ? cwd : ".";
  } catch {
    return ".";
  }
}
