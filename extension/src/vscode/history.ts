/** The window's recent calls, as the panel shows them, within a bounded amount of memory. */

import * as vscode from "vscode";
import { type CallEntry, MOST_CALLS } from "../panel-messages.js";

/** Once all results take more than this, older calls lose their text, diff or image. */
const MOST_BULK_CHARS = 24_000_000;
const MOST_OUTPUT_CHARS = 16_000;

export class History implements vscode.Disposable {
  private readonly entries = new Map<number, CallEntry>();
  /** The size of each untrimmed result, oldest first. */
  private readonly bulk = new Map<number, number>();
  private bulkChars = 0;
  private nextId = 1;
  private readonly changed = new vscode.EventEmitter<CallEntry>();
  readonly onDidChange = this.changed.event;

  get all(): CallEntry[] {
    return [...this.entries.values()].sort((one, other) => one.id - other.id);
  }

  /** Takes in the calls from before a reload. Their ids come before all of this window's own. */
  restore(calls: CallEntry[]): void {
    calls.forEach((call, index) => this.put({ ...call, id: index - calls.length }));
  }

  start(tool: string, subject: string): number {
    const id = this.nextId++;
    this.entries.delete(id - MOST_CALLS);
    this.put({ id, time: Date.now(), tool, subject });
    return id;
  }

  update(id: number, change: Partial<CallEntry>): void {
    const entry = this.entries.get(id);
    if (entry) this.put({ ...entry, ...change });
    if (change.result) this.account(id, sizeOf(change.result));
  }

  /** Only the end of a running command's output is kept. Its result has the start too. */
  addOutput(id: number, more: string): void {
    const output = this.entries.get(id)?.output;
    if (more === "" && output !== undefined) return;
    const whole = (output ?? "") + more;
    this.update(id, { output: whole.slice(-MOST_OUTPUT_CHARS).toWellFormed() });
  }

  dispose(): void {
    this.changed.dispose();
  }

  private put(entry: CallEntry): void {
    this.entries.set(entry.id, entry);
    this.changed.fire(entry);
  }

  /** Counts a new result, and trims the oldest ones until all fit. */
  private account(newest: number, size: number): void {
    this.bulk.set(newest, size);
    this.bulkChars += size;
    for (const [id, chars] of this.bulk) {
      if (this.bulkChars <= MOST_BULK_CHARS || id === newest) return;
      this.bulk.delete(id);
      this.bulkChars -= chars;
      const entry = this.entries.get(id);
      if (entry?.result?.success) this.put({ ...entry, result: undefined, isTrimmed: true });
    }
  }
}

/** Estimates the size of a value, in characters. */
export function sizeOf(value: unknown, depth = 8): number {
  if (typeof value === "string") return value.length;
  if (typeof value !== "object" || value === null || depth <= 0) return 8;
  return Object.values(value).reduce<number>((sum, part) => sum + sizeOf(part, depth - 1), 0);
}
