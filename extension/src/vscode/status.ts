/** The status bar: one item that pauses and resumes agents' access, and one for the requests that wait. */

import * as vscode from "vscode";
import type { Approvals } from "./approvals.js";
import type { Calls } from "./calls.js";
import { asPlainText } from "../plain-text.js";

export class Status implements vscode.Disposable {
  private readonly access = vscode.window.createStatusBarItem("cordon.access", vscode.StatusBarAlignment.Left);
  private readonly waiting = vscode.window.createStatusBarItem("cordon.waiting", vscode.StatusBarAlignment.Left);
  private readonly subscriptions: vscode.Disposable[];

  constructor(
    private readonly calls: Calls,
    approvals: Approvals,
  ) {
    const warning = new vscode.ThemeColor("statusBarItem.warningBackground");
    Object.assign(this.waiting, { name: "Cordon Requests", command: "cordon.panel.focus", backgroundColor: warning });
    this.access.name = "Cordon";
    this.subscriptions = [
      this.access,
      this.waiting,
      vscode.commands.registerCommand("cordon.pause", () => this.pause(true)),
      vscode.commands.registerCommand("cordon.resume", () => this.pause(false)),
      // Another window on the same folder may have paused it.
      vscode.window.onDidChangeWindowState(({ focused }) => focused && this.refresh()),
      approvals.onDidChange((count) => {
        this.waiting.text = `$(question) ${count} waiting for you`;
        this.waiting[count > 0 ? "show" : "hide"]();
      }),
    ];
    // Starting the engine is not part of activation.
    setTimeout(() => void this.refresh());
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private async pause(is_paused: boolean): Promise<void> {
    const result = await this.calls.command("pause", { is_paused });
    if (!result.success) void vscode.window.showErrorMessage(asPlainText(result.error));
    await this.refresh();
  }

  private async refresh(): Promise<void> {
    const status = await this.calls.command("status", {});
    const isPaused = status.success && status.is_paused;
    this.access.text = !status.success
      ? "$(error) Cordon"
      : isPaused
        ? "$(debug-pause) Agents paused"
        : "$(shield) Cordon";
    this.access.tooltip = !status.success
      ? status.error
      : isPaused
        ? "Resume agents' access"
        : "Pause all agents' access";
    this.access.command = isPaused ? "cordon.resume" : "cordon.pause";
    this.access.backgroundColor = isPaused ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    this.access.show();
  }
}
