/** The webview view: it is sent the history, and its clicks are carried out. */

import { setTimeout } from "node:timers/promises";
import * as vscode from "vscode";
import { type CallEntry, type FromPanel, type ToPanel, withData } from "../panel-messages.js";
import type { Approvals } from "./approvals.js";
import type { Calls } from "./calls.js";
import { type History, sizeOf } from "./history.js";
import { showError, showInformation } from "./notify.js";
import type { Review } from "./review/review.js";
import type { Rules } from "./rules.js";

/** Calls that change within this time go to the page together. */
const BURST_MS = 30;
/** A message to the page holds about this much. */
const MESSAGE_CHARS = 250_000;

interface Services {
  rules: Rules;
  history: History;
  approvals: Approvals;
  calls: Calls;
  review: Review;
}

export class Panel implements vscode.WebviewViewProvider, vscode.Disposable {
  private view: vscode.WebviewView | undefined;
  private readonly queued = new Map<number, CallEntry>();
  private isSending = false;
  /** Whether the page is to turn to Review as soon as it is there. */
  private owesReview = false;
  private readonly subscriptions: vscode.Disposable[];

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly services: Services,
  ) {
    this.subscriptions = [
      vscode.window.registerWebviewViewProvider("cordon.panel", this),
      services.history.onDidChange((call) => this.queue(call)),
    ];
  }

  get isVisible(): boolean {
    return this.view?.visible ?? false;
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    const assets = vscode.Uri.joinPath(this.extensionUri, "dist", "webview");
    this.view = view;
    view.webview.options = { enableScripts: true, localResourceRoots: [assets] };
    view.webview.html = page(view.webview, assets);
    view.webview.onDidReceiveMessage(async (message: FromPanel) => {
      try {
        await this.receive(message);
      } catch (error) {
        // Changing a setting fails, for one, while the user's own are unsaved.
        showError((error as Error).message);
      }
    });
    const { approvals } = this.services;
    view.onDidChangeVisibility(() => !view.visible && approvals.notePanelHidden());
    view.onDidDispose(() => {
      this.view = undefined;
      approvals.notePanelHidden();
    });
  }

  async showReview(): Promise<void> {
    this.owesReview = !this.isVisible;
    this.post({ type: "turn", page: "Review" });
    await vscode.commands.executeCommand("cordon.panel.focus");
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  /** A hidden view has no page. It asks for the whole history when it is shown again. */
  private post(message: ToPanel): void {
    if (this.view?.visible) void this.view.webview.postMessage(message);
  }

  /** A burst of calls goes in one message. */
  private queue(call: CallEntry): void {
    if (!this.isVisible) return;
    this.queued.set(call.id, call);
    if (this.isSending) return;
    this.isSending = true;
    void setTimeout(BURST_MS).then(() => this.sendQueued());
  }

  /** Sends the calls in short messages, since writing one holds up every extension. */
  private async sendQueued(): Promise<void> {
    let batch: CallEntry[] = [];
    let batchChars = 0;
    for (const [id, call] of this.queued) {
      this.queued.delete(id);
      const pictures: string[] = [];
      const withoutPictures = withData(call, (data) => {
        pictures.push(data);
        return "";
      });
      for (const data of pictures) await this.sendPicture(data);
      batch.push(withoutPictures);
      batchChars += sizeOf(call);
      if (batchChars < MESSAGE_CHARS && this.queued.size > 0) continue;
      this.post({ type: "calls", calls: batch });
      batch = [];
      batchChars = 0;
      await setTimeout();
    }
    this.isSending = false;
  }

  private async sendPicture(data: string): Promise<void> {
    for (let start = 0; start < data.length; start += MESSAGE_CHARS) {
      const end = start + MESSAGE_CHARS;
      this.post({ type: "data", piece: data.slice(start, end), isLast: end >= data.length });
      await setTimeout();
    }
  }

  private async receive(message: FromPanel): Promise<void> {
    const { history, approvals, calls } = this.services;
    switch (message.type) {
      case "ready":
        this.queued.clear();
        for (const call of history.all) this.queue(call);
        if (this.owesReview) this.post({ type: "turn", page: "Review" });
        this.owesReview = false;
        return;
      case "run":
        await calls.callTyped(message.request);
        return;
      case "answer":
        return approvals.answer(message.verdicts, message.choice);
      case "sight":
        return approvals.noteSight(message.isRequestInView);
      case "review":
        return this.services.review.open(message.path);
      case "diff":
        return approvals.showDiff(message.id);
      case "stop":
        return calls.stop(message.id);
      case "command": {
        const result = await calls.command(message.tool, message.args);
        return this.post({ type: "result", id: message.id, result });
      }
      case "settings":
        return vscode.commands.executeCommand("workbench.action.openSettings", "cordon.grants");
      case "allow":
        return this.services.rules.allow(message.path);
      case "open":
        return this.open(message.path, message.line);
    }
  }

  private async open(shown: string, line?: number): Promise<void> {
    const verdict = await this.services.rules.verdictOn(shown);
    const path = verdict?.absolute_path;
    if (path === undefined) {
      showInformation(`${shown} is not in the workspace.`);
      return;
    }
    const selection = line === undefined ? undefined : new vscode.Range(line - 1, 0, line - 1, 0);
    await vscode.commands.executeCommand("vscode.open", vscode.Uri.file(path), { selection });
  }
}

function page(webview: vscode.Webview, assets: vscode.Uri): string {
  const asset = (name: string) =>
    webview.asWebviewUri(vscode.Uri.joinPath(assets, name)).toString();
  const nonce = crypto.randomUUID();
  const policy = [
    "default-src 'none'",
    "base-uri 'none'",
    "form-action 'none'",
    "img-src data:",
    "worker-src blob:",
    `font-src ${webview.cspSource} data:`,
    `style-src ${webview.cspSource}`,
    `script-src 'nonce-${nonce}'`,
  ];
  return `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <link rel="stylesheet" href="${asset("main.css")}">
    <title>Cordon</title>
  </head>
  <body><script nonce="${nonce}" src="${asset("main.js")}"></script></body>
</html>`;
}
