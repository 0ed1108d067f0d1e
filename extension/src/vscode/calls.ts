/**
 * Takes one call through the engine, with the user's answers where it waits, and keeps the history
 * up to date.
 */

import * as vscode from "vscode";
import type { Link } from "../agent/loop.js";
import type { CordonApi } from "../api.js";
import { cancel, type CancelFlag, newCancelFlag } from "../engine/cancel.js";
import { type AnswerTo, drive, type Handlers } from "../engine/driver.js";
import type { DoorStep } from "../engine/engine.js";
import type {
  Answer,
  CommandArgs,
  CommandName,
  CommandResult,
  Format,
  Reply,
  ToolArgs,
  ToolName,
} from "../generated/protocol.js";
import type { Approvals } from "./approvals.js";
import { newErrors, typeInto } from "./documents.js";
import { type History, sizeOf } from "./history.js";
import { lookUp } from "./language-server.js";
import { askModel } from "./models.js";
import { subjectOf } from "./subject.js";
import type { WindowEngine } from "./window-engine.js";

const LONG_CHARS = 200_000;
/** The id under which the user's own commands run. No entry of the history has it. */
const NO_ENTRY = 0;

type EditorQuestion = Exclude<DoorStep["step"], "done">;
type Request = () => string | { tool: string; args: unknown };

/** Who calls, and how. */
interface CallOptions {
  format?: Format;
  session?: string;
  /** The answer in a chat that the call is a part of. */
  turn?: string;
  /** The model that the user picked, for `research`. */
  model?: vscode.LanguageModelChat;
  token?: vscode.CancellationToken;
}

export class Calls {
  /** The flags of the calls that are under way, by their ids in the history. */
  private readonly cancelFlags = new Map<number, CancelFlag>();

  constructor(
    private readonly engine: WindowEngine,
    private readonly history: History,
    private readonly approvals: Approvals,
  ) {}

  api(): CordonApi {
    return {
      call: async <T extends ToolName>(
        tool: T,
        args: ToolArgs[T],
        token?: vscode.CancellationToken,
      ) => {
        const reply = await this.call(tool, args, { token });
        return reply.result;
      },
    };
  }

  /** A command goes on after a cancellation, so that a stopped turn still lists what it changed. */
  link(options: CallOptions): Link {
    return {
      call: (tool, args) => this.call(tool, args, { ...options, format: "text" }),
      command: (name, args) => this.command(name, args, { session: options.session }),
    };
  }

  call(tool: string, args: unknown, options: CallOptions): Promise<Reply> {
    // Copying a long text to the engine's thread holds this one up far less than writing it as
    // JSON.
    const isLong = sizeOf(args) > LONG_CHARS;
    const request = () => (isLong ? { tool, args } : JSON.stringify({ tool, args }));
    const id = this.history.start(tool, subjectOf(tool, args));
    return this.run(id, request, options);
  }

  /** Runs the user's own command, which gets no entry in the history. */
  async command<C extends CommandName>(
    tool: C,
    args: CommandArgs[C],
    options: CallOptions = {},
  ): Promise<CommandResult<C>> {
    const reply = await this.runCommand(tool, args, options);
    return reply.result;
  }

  /** Runs the user's own command, and gives its result in words. */
  async commandText<C extends CommandName>(tool: C, args: CommandArgs[C]): Promise<string> {
    const reply = await this.runCommand(tool, args, { format: "text" });
    return reply.text.join("");
  }

  /** The text goes to the core as it was typed, so that the core says what is wrong with it. */
  callTyped(request: string): Promise<Reply> {
    let typed: unknown;
    try {
      typed = JSON.parse(request);
    } catch {
      // The entry then has no name until the core has answered.
    }
    const { tool, args } = Object(typed) as Record<string, unknown>;
    const name = typeof tool === "string" ? tool : "call";
    const id = this.history.start(name, subjectOf(name, args));
    return this.run(id, () => request, {});
  }

  stop(id: number): void {
    cancel(this.cancelFlags.get(id));
  }

  private runCommand(tool: CommandName, args: unknown, options: CallOptions): Promise<Reply> {
    const request = () => JSON.stringify({ tool, args });
    return this.converse("command", NO_ENTRY, request, options).catch(engineFailure);
  }

  private async run(id: number, request: Request, options: CallOptions): Promise<Reply> {
    const reply = await this.converse("call", id, request, options).catch(engineFailure);
    const { result, error_for_user } = reply;
    this.history.update(id, {
      ...(reply.tool && { tool: reply.tool }),
      result: result.success ? result : { ...result, error: error_for_user ?? result.error },
      output: undefined,
      explanation: reply.explanation,
    });
    return reply;
  }

  /** Sends a request to the engine, and answers the core's questions until it has a reply. */
  private async converse(
    entry: "call" | "command",
    id: number,
    request: Request,
    options: CallOptions,
  ): Promise<Reply> {
    const { format = "json", session = "", turn, token } = options;
    const cancelFlag = newCancelFlag();
    const listener = token?.onCancellationRequested(() => cancel(cancelFlag));
    if (token?.isCancellationRequested) cancel(cancelFlag);
    this.cancelFlags.set(id, cancelFlag);
    const show = (output = "") => this.history.addOutput(id, output);
    const resume = async (ticket: string, answer: Answer) => {
      // The next step of a command may be long in coming, and other requests need not wait for it.
      let isRecheckDue = isGrant(answer);
      const recheck = () => {
        if (isRecheckDue) this.approvals.recheck();
        isRecheckDue = false;
      };
      const step = await this.engine.request("resume", ticket, answer, cancelFlag, (output) => {
        recheck();
        show(output);
      });
      recheck();
      return step;
    };
    try {
      const first = await this.engine.request(
        entry as "call",
        request(),
        { format, session, turn },
        cancelFlag,
        show,
      );
      return await drive(first, this.handlers(id, options), resume);
    } finally {
      listener?.dispose();
      this.cancelFlags.delete(id);
    }
  }

  private handlers(id: number, { model, token }: CallOptions): Handlers<EditorQuestion> {
    return {
      approve: ({ request, patience_ms }) => this.approvals.ask(id, request, patience_ms, token),
      type: typeInto,
      diagnose: newErrors,
      lookup: (question) => lookUp(question, token),
      sign_in: signIn,
      model: ({ messages }) => askModel(messages, model, token),
    };
  }
}

/** Whether the user has allowed more than the one request. */
function isGrant(answer: Answer): boolean {
  if (typeof answer === "string" || !("approve" in answer) || typeof answer.approve === "string")
    return false;
  return !["once", "reject"].includes(answer.approve.decision.choice);
}

/** Asking for the sign-in makes the Accounts menu offer it. */
async function signIn(): Promise<AnswerTo<"sign_in">> {
  try {
    const session = await vscode.authentication.getSession("github", ["repo"]);
    return { sign_in: { token: session?.accessToken } };
  } catch {
    return "failed";
  }
}

/**
 * The one result that the core cannot word, because the call never reached it or its thread is
 * gone.
 */
function engineFailure(cause: unknown): Reply {
  console.error(cause);
  const error =
    "Cordon's engine could not serve this call. Read the file again to see where things stand.";
  return {
    result: { success: false, error, error_type: "unknown", code: "internal" },
    text: [`Error (internal): ${error}`],
  };
}
