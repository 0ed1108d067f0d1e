/** Review after the fact: its commands, and its item in the status bar. */

import * as vscode from "vscode";
import type { Calls } from "../calls.js";
import type { Pulse } from "../pulse.js";
import { Diffs } from "./diffs.js";
import { Marks, rangeOf } from "./marks.js";
import { type Decided, Pending, uriOf } from "./pending.js";

const HINT_MS = 4000;

export class Review implements vscode.Disposable {
  private readonly pending: Pending;
  private readonly diffs: Diffs;
  private readonly item = vscode.window.createStatusBarItem(
    "cordon.review",
    vscode.StatusBarAlignment.Left,
  );
  private readonly subscriptions: vscode.Disposable[];

  constructor(calls: Calls, pulse: Pulse, showList: () => Promise<void>) {
    const pending = new Pending(calls, pulse);
    this.pending = pending;
    this.diffs = new Diffs(pending);
    this.item.name = "Cordon Review";
    this.item.command = "cordon.review";
    const commands = {
      review: () => showList().then(() => this.open()),
      reviewFile: (uri: vscode.Uri) => this.open(uri.fsPath),
      nextHunk: () => this.goToHunk(1),
      previousHunk: () => this.goToHunk(-1),
      keepHunk: async (hunk?: Decided) => pending.decide("keep", await this.hunk(hunk)),
      undoHunk: async (hunk?: Decided) => pending.decide("revert", await this.hunk(hunk)),
      keepFile: (uri?: unknown) => pending.decide("keep", this.file(uri)),
      undoFile: (uri?: unknown) => pending.decide("revert", this.file(uri)),
      keepAll: () => pending.decide("keep", pending.files),
      undoAll: () => pending.decide("revert", pending.files),
    };
    this.subscriptions = [
      pending,
      this.diffs,
      this.item,
      new Marks(pending),
      pending.onDidChange(() => this.showCount()),
      ...Object.entries(commands).map(([name, run]) =>
        vscode.commands.registerCommand(`cordon.${name}`, run),
      ),
    ];
  }

  /** Opens one file beside its base, or all of them. */
  async open(path?: string): Promise<void> {
    await this.pending.refresh();
    const file = path === undefined ? undefined : this.pending.listed(vscode.Uri.file(path));
    if (file) await this.diffs.show(file);
    else if (path === undefined) await this.diffs.showAll();
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private showCount(): void {
    const { files } = this.pending;
    this.item.text = `$(diff-multiple) ${files.length} to review`;
    this.item.tooltip = "Review the files that agents have changed";
    if (files.length > 0) this.item.show();
    else this.item.hide();
    const paths = Object.fromEntries(files.map((file) => [uriOf(file).fsPath, true]));
    void vscode.commands.executeCommand("setContext", "cordon.filesToReview", paths);
    void vscode.commands.executeCommand("setContext", "cordon.hasReview", files.length > 0);
  }

  /** The hunk that was clicked, or else the one at the cursor. */
  private async hunk(clicked?: Decided): Promise<Decided[]> {
    if (clicked) return [clicked];
    const editor = vscode.window.activeTextEditor;
    const file = editor && (await this.pending.detailed(editor.document.uri));
    const hunk =
      editor &&
      file?.hunks?.find((one) => rangeOf(editor.document, one).contains(editor.selection.active));
    if (file && hunk) return [{ ...file, hunk: hunk.id }];
    return nothing("No agent's change is at the cursor.");
  }

  private file(clicked: unknown): Decided[] {
    const uri =
      clicked instanceof vscode.Uri ? clicked : vscode.window.activeTextEditor?.document.uri;
    const file = uri && this.pending.listed(uri);
    return file ? [file] : nothing("Nothing in this file waits for review.");
  }

  /** Goes on into the next file, and round from the last to the first. */
  private async goToHunk(direction: 1 | -1): Promise<void> {
    const inOrder = <T>(all: T[]) => (direction > 0 ? all : all.toReversed());
    const editor = editorOfOneFile();
    const own = editor && (await this.pending.detailed(editor.document.uri));
    const ranges =
      editor && own?.hunks ? inOrder(own.hunks).map((hunk) => rangeOf(editor.document, hunk)) : [];
    const cursorLine = editor?.selection.active.line ?? 0;
    const ahead = ranges.find(({ start }) => Math.sign(start.line - cursorLine) === direction);
    if (editor && ahead) return reveal(editor, ahead);

    const files = inOrder(this.pending.files);
    const after = files.findIndex(({ key }) => key === own?.key) + 1;
    const others = [...files.slice(after), ...files.slice(0, after)];
    const next = others.find(({ action, lines }) => action !== "delete" && lines?.some(Boolean));
    const [first] = inOrder((next && (await this.pending.detailed(uriOf(next)))?.hunks) ?? []);
    if (!next || !first) return void nothing("No lines are left to review.");
    const opened = await vscode.window.showTextDocument(uriOf(next));
    reveal(opened, rangeOf(opened.document, first));
  }
}

/** The diff of all files has no Keep and Undo above its hunks, so a walk starts afresh from there. */
function editorOfOneFile(): vscode.TextEditor | undefined {
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  const isOfOne = input instanceof vscode.TabInputText || input instanceof vscode.TabInputTextDiff;
  return isOfOne ? vscode.window.activeTextEditor : undefined;
}

function reveal(editor: vscode.TextEditor, range: vscode.Range): void {
  editor.selection = new vscode.Selection(range.start, range.start);
  editor.revealRange(range, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
}

function nothing(hint: string): Decided[] {
  vscode.window.setStatusBarMessage(hint, HINT_MS);
  return [];
}
