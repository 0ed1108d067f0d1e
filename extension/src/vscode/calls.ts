/** Takes one call through the engine, with the user's answers where it waits, and keeps the history up to date. */

import * as vscode from "vscode";
import type { Link } from "../agent/loop.js";
import type { CordonApi } from "../api.js";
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
import { write } from "./models.js";
import type { WindowEngine } from "./window-engine.js";

const SUBJECT_ARGUMENTS = [
  "file_path",
  "filePath",
  "pattern",
  "path",
  "from",
  "old_string",
  "url",
  "question",
  "query",
  "subject",
  "repo",
];
const SUBJECT_CHARS = 300;
const LONG_CHARS = 200_000;

type Request = () => string | { tool: string; args: unknown };

/** Who calls, and how. */
interface Manner {
  format?: Format;
  session?: string;
  /** The model that the user picked, for `research`. */
  model?: vscode.LanguageModelChat;
  token?: vscode.CancellationToken;
}

export class Calls {
  constructor(
    private readonly engine: WindowEngine,
    private readonly history: History,
    private readonly approvals: Approvals,
  ) {}

  api(): CordonApi {
    return {
      call: async <T extends ToolName>(tool: T, args: ToolArgs[T], token?: vscode.CancellationToken) =>
        (await this.call(tool, args, { token })).result,
    };
  }

  /** A command goes on after a cancellation, so that a stopped turn still lists what it changed. */
  link(manner: Manner): Link {
    return {
      call: (tool, args) => this.call(tool, args, { ...manner, format: "text" }),
      command: (name, args) => this.command(name, args, { session: manner.session }),
    };
  }

  call(tool: string, args: unknown, manner: Manner): Promise<Reply> {
    // Copying a long text to the engine's thread holds this one up far less than writing it as JSON.
    const isLong = sizeOf(args) > LONG_CHARS;
    const request = () => (isLong ? { tool, args } : JSON.stringify({ tool, args }));
    return this.run(this.history.start(tool, subjectOf(args)), request, manner);
  }

  /** The user's own command. */
  async command<C extends CommandName>(tool: C, args: CommandArgs[C], manner: Manner = {}): Promise<CommandResult<C>> {
    const reply = await this.converse("command", 0, () => JSON.stringify({ tool, args }), manner).catch(engineFailure);
    return reply.result;
  }

  /** The text goes to the core as it was typed, so that the core says what is wrong with it. */
  callTyped(request: string): Promise<Reply> {
    let typed: { tool?: unknown; args?: unknown } | null = null;
    try {
      typed = JSON.parse(request) as typeof typed;
    } catch {
      // The entry then has no name until the core has answered.
    }
    const { tool, args } = Object(typed) as Record<string, unknown>;
    return this.run(this.history.start(typeof tool === "string" ? tool : "call", subjectOf(args)), () => request, {});
  }

  private async run(id: number, request: Request, manner: Manner): Promise<Reply> {
    const reply = await this.converse("call", id, request, manner).catch(engineFailure);
    this.history.update(id, {
      ...(reply.tool && { tool: reply.tool }),
      result: reply.result,
      explanation: reply.explanation,
    });
    return reply;
  }

  private async converse(entry: "call" | "command", id: number, request: Request, manner: Manner): Promise<Reply> {
    const { format = "json", session = "", token } = manner;
    const cancelFlag = new Int32Array(new SharedArrayBuffer(4));
    const cancel = () => Atomics.store(cancelFlag, 0, 1);
    const listener = token?.onCancellationRequested(cancel);
    if (token?.isCancellationRequested) cancel();
    try {
      let step = await this.engine.request(entry as "call", request(), { format, session }, cancelFlag);
      while (step.step !== "done") {
        const answer = await this.answer(id, step, manner);
        step = await this.engine.request("resume", step.ticket, answer, cancelFlag);
        if (answer.answer === "approval" && answer.choice !== "once" && answer.choice !== "reject")
          this.approvals.recheck();
      }
      return step;
    } finally {
      listener?.dispose();
    }
  }

  private answer(id: number, step: Exclude<DoorStep, { step: "done" }>, { model, token }: Manner): Promise<Answer> {
    switch (step.step) {
      case "approve":
        return this.approvals.ask(id, step.request, step.patience_ms, token);
      case "type":
        return typeInto(step.documents);
      case "diagnose":
        return newErrors(step.paths, step.patience_ms);
      case "github_token":
        return githubToken();
      case "model":
        return write(step.messages, model, token);
    }
  }
}

/** The editor's sign-in is for github.com, so it is not sent to another API. Asking for it makes the Accounts menu offer it. */
async function githubToken(): Promise<Answer> {
  const isGithub = vscode.workspace.getConfiguration("cordon").inspect("github.apiUrl")?.globalValue === undefined;
  const session = isGithub
    ? await vscode.authentication.getSession("github", ["repo"]).then(undefined, () => undefined)
    : undefined;
  return { answer: "token", token: session?.accessToken ?? (process.env.GITHUB_TOKEN || undefined) };
}

export function subjectOf(args: unknown): string {
  const values = SUBJECT_ARGUMENTS.map((name) => (Object(args) as Record<string, unknown>)[name]);
  return values.find((value) => typeof value === "string")?.slice(0, SUBJECT_CHARS) ?? "";
}

/** The one result that the core cannot word, because the call never reached it or its thread is gone. */
function engineFailure(cause: unknown): Reply {
  console.error(cause);
  const error = "Cordon's engine could not serve this call. Read the file again to see where things stand.";
  return {
    result: { success: false, error, error_type: "unknown", code: "internal" },
    text: [`Error (internal): ${error}`],
  };
}
