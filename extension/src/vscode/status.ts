/**
 * The status bar: one item that pauses and resumes agents' access, or says why no call is served,
 * and one for the requests that wait.
 */

import * as vscode from "vscode";
import type { CommandResult } from "../generated/protocol.js";
import type { Approvals } from "./approvals.js";
import type { Calls } from "./calls.js";
import { showError } from "./notify.js";
import { withoutIcons } from "../plain-text.js";
import type { Pulse } from "./pulse.js";
import { type SettingsWatch, showSettingsFault } from "./settings.js";

const WARNING = new vscode.ThemeColor("statusBarItem.warningBackground");
const ERROR = new vscode.ThemeColor("statusBarItem.errorBackground");
const MOST_REASON_CHARS = 80;

export class Status implements vscode.Disposable {
  private readonly access = vscode.window.createStatusBarItem(
    "cordon.access",
    vscode.StatusBarAlignment.Left,
  );
  private readonly waiting = vscode.window.createStatusBarItem(
    "cordon.waiting",
    vscode.StatusBarAlignment.Left,
  );
  private readonly subscriptions: vscode.Disposable[];

  constructor(
    private readonly calls: Calls,
    private readonly pulse: Pulse,
    approvals: Approvals,
    settings: SettingsWatch,
  ) {
    this.waiting.name = "Cordon Requests";
    this.waiting.command = "cordon.panel.focus";
    this.waiting.backgroundColor = WARNING;
    this.access.name = "Cordon";
    this.subscriptions = [
      this.access,
      this.waiting,
      vscode.commands.registerCommand("cordon.pause", () => this.pause(true)),
      vscode.commands.registerCommand("cordon.resume", () => this.pause(false)),
      vscode.commands.registerCommand("cordon.showFault", showSettingsFault),
      settings.onDidCheck(() => void pulse.check()),
      pulse.onDidChange((status) => this.show(status)),
      approvals.onDidChange((count) => this.showWaiting(count)),
    ];
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private showWaiting(count: number): void {
    this.waiting.text = `$(question) ${count} waiting for you`;
    if (count > 0) this.waiting.show();
    else this.waiting.hide();
  }

  private async pause(is_paused: boolean): Promise<void> {
    const result = await this.calls.command("pause", { is_paused });
    if (!result.success) showError(result.error);
    await this.pulse.check();
  }

  private show(status: CommandResult<"status">): void {
    if (status.success) this.showAccess(status.is_paused);
    else this.showFault(status.error);
    this.access.show();
  }

  private showAccess(isPaused: boolean): void {
    this.access.text = isPaused ? "$(debug-pause) Agents paused" : "$(shield) Cordon";
    this.access.tooltip = isPaused ? "Resume agents' access" : "Pause all agents' access";
    this.access.command = isPaused ? "cordon.resume" : "cordon.pause";
    this.access.backgroundColor = isPaused ? WARNING : undefined;
  }

  private showFault(message: string): void {
    this.access.text = `$(error) Cordon stopped: ${firstSentence(message)}`;
    this.access.tooltip = message;
    this.access.command = { title: "Show Why", command: "cordon.showFault", arguments: [message] };
    this.access.backgroundColor = ERROR;
  }
}

/** Gives a message's first sentence, short enough for the bar. */
function firstSentence(message: string): string {
  const [sentence = ""] = message.split(". ");
  const isLong = sentence.length > MOST_REASON_CHARS;
  const shortened = isLong ? `${sentence.slice(0, MOST_REASON_CHARS)}…` : sentence;
  return withoutIcons(shortened);
}
