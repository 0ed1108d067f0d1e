/** Other processes pause agents and change files without a word, so the window keeps asking. */

import * as vscode from "vscode";
import type { CommandResult } from "../generated/protocol.js";
import type { WindowEngine } from "./window-engine.js";

const BEAT_MS = 1000;

export class Pulse implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<CommandResult<"status">>();
  readonly onDidChange = this.changed.event;
  private last: string | undefined;
  private timer: NodeJS.Timeout | undefined;
  private isDisposed = false;

  constructor(private readonly engine: WindowEngine) {}

  /** Asks now, and from then on at every beat. */
  async check(): Promise<void> {
    const status = await this.engine.status().catch(() => undefined);
    clearTimeout(this.timer);
    if (this.isDisposed) return;
    this.timer = setTimeout(() => void this.check(), BEAT_MS);
    if (!status || JSON.stringify(status) === this.last) return;
    this.last = JSON.stringify(status);
    this.changed.fire(status);
  }

  dispose(): void {
    this.isDisposed = true;
    clearTimeout(this.timer);
    this.changed.dispose();
  }
}
