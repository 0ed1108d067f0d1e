/** Keeps the window's latest calls across a reload, in the editor's storage for the workspace. */

import * as vscode from "vscode";
import { type CallEntry, withData } from "../panel-messages.js";
import type { Calls } from "./calls.js";
import { type History, sizeOf } from "./history.js";

const VERSION = 1;
const MOST_CALLS = 200;
/** The newest calls are stored whole up to this size, and earlier ones keep their heading alone. */
const MOST_CHARS = 500_000;
const PAUSE_MS = 500;

interface Stored {
  version: number;
  calls: (CallEntry & { wasWaiting?: boolean })[];
}

export class HistoryFile implements vscode.Disposable {
  private readonly listener: vscode.Disposable;
  private timer: NodeJS.Timeout | undefined;
  /** The last read or write. Each waits for the one before. */
  private latest: Promise<unknown>;

  constructor(
    private readonly file: vscode.Uri,
    private readonly history: History,
    calls: Calls,
  ) {
    this.latest = this.restore(calls).catch(() => undefined);
    // A reload gives no time to write, so a request that comes or goes is written at once.
    const waiting = new Set<number>();
    this.listener = history.onDidChange(({ id, approval }) => {
      const isUrgent = approval !== undefined || waiting.has(id);
      if (approval) waiting.add(id);
      else waiting.delete(id);
      if (isUrgent) clearTimeout(this.timer);
      if (isUrgent || this.timer === undefined)
        this.timer = setTimeout(() => this.saveInTurn(), isUrgent ? 0 : PAUSE_MS);
    });
  }

  dispose(): void {
    this.listener.dispose();
    clearTimeout(this.timer);
  }

  private async restore(calls: Calls): Promise<void> {
    const bytes = await vscode.workspace.fs.readFile(this.file);
    const stored = JSON.parse(Buffer.from(bytes).toString()) as Stored;
    if (stored.version !== VERSION) return;
    this.history.restore(stored.calls.map(({ wasWaiting, ...call }) => ended(call, wasWaiting)));
    for (const { tool, subject } of stored.calls.filter(({ wasWaiting }) => wasWaiting))
      await calls.command("note_lost", { tool, subject });
  }

  private saveInTurn(): void {
    this.timer = undefined;
    this.latest = this.latest.then(() => this.save()).catch(() => undefined);
  }

  private async save(): Promise<void> {
    const calls = asStored(this.history.all.slice(-MOST_CALLS));
    const draft = this.file.with({ path: `${this.file.path}.draft` });
    const json = JSON.stringify({ version: VERSION, calls } satisfies Stored);
    await vscode.workspace.fs.writeFile(draft, Buffer.from(json));
    await vscode.workspace.fs.rename(draft, this.file, { overwrite: true });
  }
}

/** Leaves out pictures, output and requests, and the results for which there is no room. */
function asStored(calls: CallEntry[]): Stored["calls"] {
  const newestFirst: Stored["calls"] = [];
  let room = MOST_CHARS;
  for (const { approval, ...call } of calls.toReversed()) {
    const brief = {
      ...withData(call, () => undefined),
      output: undefined,
      wasWaiting: approval !== undefined,
    };
    room -= sizeOf(brief);
    const isTrimmed = room < 0 && call.result?.success;
    newestFirst.push(isTrimmed ? { ...brief, result: undefined, isTrimmed: true } : brief);
  }
  return newestFirst.reverse();
}

/** Gives a call that the reload cut short a result that says so. */
function ended(call: CallEntry, wasWaiting = false): CallEntry {
  if (call.result ?? call.isTrimmed) return call;
  const error = wasWaiting
    ? "The window was reloaded while this waited for you, so nothing was done."
    : "The window was reloaded during this call. Changes shows whether it changed a file.";
  return { ...call, result: { success: false, error, error_type: "execution", code: "cancelled" } };
}
