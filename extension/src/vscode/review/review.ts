/** Review after the fact: its commands, and its item in the status bar. */

import * as vscode from "vscode";
import type { ReviewedFile, ReviewedHunk } from "../../generated/protocol.js";
import type { Calls } from "../calls.js";
import type { Pulse } from "../pulse.js";
import { Diffs } from "./diffs.js";
import { Marks, rangeOf } from "./marks.js";
import { type Decided, Pending, uriOf } from "./pending.js";

const HINT_MS = 4000;

/** A walk through the hunks goes forward with 1, and back with -1. */
type Direction = 1 | -1;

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

  /** Gives the hunk that was clicked, or else the one at the cursor. */
  private async hunk(clicked?: Decided): Promise<Decided[]> {
    if (clicked) return [clicked];
    const editor = vscode.window.activeTextEditor;
    if (editor) {
      const { document } = editor;
      const file = await this.pending.detailed(document.uri);
      const hunk = file?.hunks?.find((one) =>
        rangeOf(document, one).contains(editor.selection.active),
      );
      if (file && hunk) return [{ ...file, hunk: hunk.id }];
    }
    return nothing("No agent's change is at the cursor.");
  }

  private file(clicked: unknown): Decided[] {
    const uri =
      clicked instanceof vscode.Uri ? clicked : vscode.window.activeTextEditor?.document.uri;
    const file = uri && this.pending.listed(uri);
    return file ? [file] : nothing("Nothing in this file waits for review.");
  }

  /** Goes to the next hunk: on into the next file, and round from the last file to the first. */
  private async goToHunk(direction: Direction): Promise<void> {
    const editor = editorOfOneFile();
    const own = editor && (await this.pending.detailed(editor.document.uri));
    const ahead = editor && hunkAhead(editor, own?.hunks ?? [], direction);
    if (editor && ahead) return reveal(editor, ahead);

    const next = this.fileAfter(own, direction);
    const detailed = next && (await this.pending.detailed(uriOf(next)));
    const [first] = inOrder(detailed?.hunks ?? [], direction);
    if (!next || !first) return void nothing("No lines are left to review.");
    const opened = await vscode.window.showTextDocument(uriOf(next));
    reveal(opened, rangeOf(opened.document, first));
  }

  /** Gives the next file that has lines to show. `own` itself comes last. */
  private fileAfter(own: ReviewedFile | undefined, direction: Direction): ReviewedFile | undefined {
    const files = inOrder(this.pending.files, direction);
    const after = files.findIndex(({ key }) => key === own?.key) + 1;
    const inTurn = [...files.slice(after), ...files.slice(0, after)];
    return inTurn.find(({ action, lines }) => action !== "delete" && lines?.some(Boolean));
  }
}

function inOrder<T>(all: T[], direction: Direction): T[] {
  return direction > 0 ? all : all.toReversed();
}

/** Gives the range of the nearest hunk that starts beyond the cursor's line. */
function hunkAhead(
  editor: vscode.TextEditor,
  hunks: ReviewedHunk[],
  direction: Direction,
): vscode.Range | undefined {
  const ranges = inOrder(hunks, direction).map((hunk) => rangeOf(editor.document, hunk));
  const cursorLine = editor.selection.active.line;
  return ranges.find(({ start }) => Math.sign(start.line - cursorLine) === direction);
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
