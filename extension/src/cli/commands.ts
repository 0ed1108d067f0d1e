/** The commands that the core serves for the user. */

import { resolve } from "node:path";
import type { CommandArgs, CommandName } from "../generated/protocol.js";
import { type Options, refuseOperands, startEngine, UsageError } from "./options.js";
import { auditLines, auditTable, forPerson } from "./terminal.js";

export function check(options: Options): Promise<number> {
  if (options.operands.length === 0) throw new UsageError("check takes one or more paths.");
  return print(options, "check", { paths: options.operands });
}

export async function doctor(options: Options): Promise<number> {
  refuseOperands(options, 1);
  const reply = await startEngine(options).order(
    "doctor",
    { host: options.operands[0] },
    { format: "text" },
  );
  const status = report(options, reply);
  return reply.result.success && reply.result.has_fault ? 1 : status;
}

export function changes(options: Options): Promise<number> {
  refuseOperands(options);
  return print(options, options.diff ? "review_diff" : "changes", {});
}

export function undo(options: Options): Promise<number> {
  refuseOperands(options, options.since === undefined ? 1 : 0);
  return print(options, "undo", {
    change_id: options.since ?? options.operands[0],
    since: options.since !== undefined,
  });
}

export async function audit(options: Options): Promise<number> {
  refuseOperands(options, 1);
  const [action] = options.operands;
  if (action !== "list" && action !== "verify") throw new UsageError("audit takes list or verify.");
  if (action === "verify" || options.json) return print(options, `audit_${action}`, {});
  const { result } = await startEngine(options).order("audit_list", {});
  if (!result.success) return print(options, "audit_list", {});
  process.stdout.write(process.stdout.isTTY ? auditTable(result) : auditLines(result));
  // Standard output has the records alone, so that a script can read them.
  for (const warning of result.warnings ?? [])
    process.stderr.write(forPerson(`Warning: ${warning}\n`));
  return 0;
}

export function token(options: Options): Promise<number> {
  const [action = "", id, scope] = options.operands;
  refuseOperands(options, mostTokenOperands(action));
  if (action === "create")
    return printToken(options, "token_create", { name: id, expires: options.expires });
  if (action === "list") return print(options, "token_list", {});
  if (action === "rotate" && id)
    return printToken(options, "token_rotate", { id, grace: options.grace });
  if (action === "revoke" && id) return print(options, "token_revoke", { id, scope });
  if (action === "grant" && id && scope) return print(options, "token_grant", { id, scope });
  throw new UsageError(
    "token takes create [NAME], list, grant ID SCOPE, rotate ID or revoke ID [SCOPE].",
  );
}

/** The action itself counts as an operand. */
function mostTokenOperands(action: string): number {
  if (action === "list") return 1;
  if (action === "grant" || action === "revoke") return 3;
  return 2;
}

export function memory(options: Options): Promise<number> {
  const [action, id] = options.operands;
  refuseOperands(options, action === "list" ? 1 : 2);
  if (action === "list") return print(options, "memory_list", {});
  if (id === undefined || (action !== "promote" && action !== "forget"))
    throw new UsageError("memory takes list, promote ID or forget ID.");
  return print(options, "memory_review", { id, promote: action === "promote" });
}

export function state(options: Options): Promise<number> {
  const [action = "list", named] = options.operands;
  refuseOperands(options, action === "list" ? 1 : 2);
  if (action === "list") return print(options, "state_list", {});
  if (action !== "remove" || !named)
    throw new UsageError("state takes list, or remove and a project's id or path.");
  const isId = /^[0-9a-f]{12,}$/.test(named);
  return print(options, "state_remove", { project: isId ? named : resolve(named) });
}

export function pause(options: Options): Promise<number> {
  refuseOperands(options);
  return print(options, "pause", { is_paused: options.command === "pause" });
}

/** Prints a result for a person or as JSON, and gives the exit status. */
export function report(
  options: Options,
  { result, text }: { result: { success: boolean }; text: string[] },
): number {
  if (options.json) process.stdout.write(`${JSON.stringify(result)}\n`);
  else if (result.success) process.stdout.write(forPerson(text.join("")));
  else process.stderr.write(forPerson(text.join("")));
  return result.success ? 0 : 1;
}

async function print<C extends CommandName>(
  options: Options,
  tool: C,
  args: CommandArgs[C],
): Promise<number> {
  const reply = await startEngine(options).order(tool, args, { format: "text" });
  return report(options, reply);
}

/** Standard output has the token alone, so that a script can take it. */
async function printToken<C extends "token_create" | "token_rotate">(
  options: Options,
  tool: C,
  args: CommandArgs[C],
): Promise<number> {
  const engine = startEngine(options);
  const reply = await engine.order<"token_create" | "token_rotate">(tool, args, { format: "text" });
  if (options.json || !reply.result.success) return report(options, reply);
  process.stdout.write(`${reply.result.token}\n`);
  process.stderr.write(reply.text.join(""));
  return 0;
}
