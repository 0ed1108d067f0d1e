/** Builds the workspace's index in the background, behind a progress bar that can cancel it. */

import * as vscode from "vscode";
import type { Calls } from "./calls.js";
import type { History } from "./history.js";
import { showError } from "./notify.js";

const POLL_MS = 500;
const OUTCOME_MS = 5000;

export class Indexing implements vscode.Disposable {
  private isBuilding = false;
  private readonly subscriptions: vscode.Disposable[];

  constructor(
    private readonly calls: Calls,
    history: History,
  ) {
    this.subscriptions = [
      vscode.commands.registerCommand("cordon.index", () => this.build()),
      // A query builds for as long as it can wait, and what is left goes on here.
      history.onDidChange(({ result }) => {
        const isUnfinished = result?.success && "is_indexing" in result && result.is_indexing;
        if (isUnfinished) void this.build();
      }),
    ];
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private async build(): Promise<void> {
    if (this.isBuilding) return;
    this.isBuilding = true;
    const options = {
      location: vscode.ProgressLocation.Notification,
      title: "Cordon is indexing",
      cancellable: true,
    };
    const result = await vscode.window.withProgress(options, async (progress, token) => {
      const report = async () => {
        const status = await this.calls.command("indexes", {});
        if (status.success)
          progress.report({ message: `${status.progress.toLocaleString()} files` });
      };
      const timer = setInterval(() => void report(), POLL_MS);
      return this.calls.command("index", {}, { token }).finally(() => clearInterval(timer));
    });
    this.isBuilding = false;
    if (result.success)
      vscode.window.setStatusBarMessage(
        `Cordon indexed ${result.files_indexed.toLocaleString()} files`,
        OUTCOME_MS,
      );
    else if (result.code !== "cancelled") showError(result.error);
  }
}
