/** The files that wait for review, kept up with every door's changes and with the user's typing. */

import * as vscode from "vscode";
import type { CommandArgs, ReviewedFile } from "../../generated/protocol.js";
import { asPlainText } from "../../plain-text.js";
import type { Calls } from "../calls.js";
import type { Pulse } from "../pulse.js";

const PAUSE_MS = 250;

export type Decided = CommandArgs["keep"]["files"][number];

export class Pending implements vscode.Disposable {
  files: ReviewedFile[] = [];
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private byPath = new Map<string, ReviewedFile>();
  /** Typing can bring a file back that has left the list, as an editor's Undo does. */
  private readonly everListed = new Set<string>();
  private readonly details = new Map<string, Promise<ReviewedFile | undefined>>();
  private readonly subscriptions: vscode.Disposable[];
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly calls: Calls,
    pulse: Pulse,
  ) {
    const noteEdit = ({ uri }: vscode.TextDocument) => {
      if (uri.scheme !== "file" || !this.everListed.has(uri.fsPath)) return;
      this.details.delete(uri.fsPath);
      this.refreshSoon();
    };
    const { workspace, window } = vscode;
    this.subscriptions = [
      this.changed,
      pulse.onDidChange(() => this.refreshSoon()),
      workspace.onDidChangeTextDocument(({ document }) => noteEdit(document)),
      workspace.onDidDeleteFiles(() => this.refreshSoon()),
      workspace.onDidChangeWorkspaceFolders(() => this.refreshSoon()),
      window.onDidChangeWindowState(({ focused }) => focused && this.refreshSoon()),
    ];
  }

  listed({ scheme, fsPath }: vscode.Uri): ReviewedFile | undefined {
    return scheme === "file" ? this.byPath.get(fsPath) : undefined;
  }

  /** Gives a listed file with its hunks and its base. */
  async detailed(uri: vscode.Uri): Promise<ReviewedFile | undefined> {
    if (!this.listed(uri)) return undefined;
    const ask = async () => {
      const result = await this.calls.command("review", { path: uri.fsPath });
      return result.success ? result.files[0] : undefined;
    };
    const asked = this.details.get(uri.fsPath) ?? ask();
    this.details.set(uri.fsPath, asked);
    return asked;
  }

  async decide(verdict: "keep" | "revert", decided: Decided[]): Promise<void> {
    if (decided.length === 0) return;
    const files = decided.map(({ key, newest, hunk }) => ({ key, newest, hunk }));
    const result = await this.calls.command(verdict, { files });
    if (!result.success) void vscode.window.showWarningMessage(asPlainText(result.error));
    await this.refresh();
  }

  async refresh(): Promise<void> {
    const result = await this.calls.command("review", {});
    this.files = result.success ? result.files : [];
    this.byPath = new Map(this.files.map((file) => [uriOf(file).fsPath, file]));
    for (const path of this.byPath.keys()) this.everListed.add(path);
    this.details.clear();
    this.changed.fire();
  }

  dispose(): void {
    clearTimeout(this.timer);
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private refreshSoon(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.refresh(), PAUSE_MS);
  }
}

export function uriOf({ absolute_path }: ReviewedFile): vscode.Uri {
  return vscode.Uri.file(absolute_path);
}
