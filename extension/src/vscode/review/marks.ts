/** Marks each hunk that waits for review in the editor, and puts Keep and Undo above it. */

import * as vscode from "vscode";
import type { ReviewedFile, ReviewedHunk } from "../../generated/protocol.js";
import { withoutIcons, withVisibleControls } from "../../plain-text.js";
import type { Pending } from "./pending.js";

const MOST_HOVER_CHARS = 4000;
const MOST_REASON_CHARS = 80;

export class Marks implements vscode.CodeLensProvider, vscode.Disposable {
  readonly onDidChangeCodeLenses: vscode.Event<void>;
  private readonly added = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor("diffEditor.insertedLineBackground"),
    // High contrast has no such background.
    borderWidth: "0 0 0 3px",
    borderStyle: "solid",
    borderColor: new vscode.ThemeColor("editorGutter.addedBackground"),
    overviewRulerColor: new vscode.ThemeColor("editorOverviewRuler.addedForeground"),
  });
  private readonly removed = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    borderWidth: "2px 0 0 0",
    borderStyle: "solid",
    borderColor: new vscode.ThemeColor("editorGutter.deletedBackground"),
    overviewRulerColor: new vscode.ThemeColor("editorOverviewRuler.deletedForeground"),
  });
  private readonly subscriptions: vscode.Disposable[];

  constructor(private readonly pending: Pending) {
    this.onDidChangeCodeLenses = pending.onDidChange;
    const drawAll = () =>
      vscode.window.visibleTextEditors.forEach((editor) => void this.draw(editor));
    this.subscriptions = [
      this.added,
      this.removed,
      pending.onDidChange(drawAll),
      vscode.window.onDidChangeVisibleTextEditors(drawAll),
      vscode.languages.registerCodeLensProvider({ scheme: "file" }, this),
    ];
  }

  async provideCodeLenses(document: vscode.TextDocument): Promise<vscode.CodeLens[]> {
    const file = await this.pending.detailed(document.uri);
    if (!file) return [];
    const { key, newest, hunks = [] } = file;
    return hunks.flatMap((hunk) => {
      const lens = (title: string, command: string, argument: unknown) =>
        new vscode.CodeLens(rangeOf(document, hunk), { title, command, arguments: [argument] });
      const decided = { key, newest, hunk: hunk.id };
      return [
        lens("Keep", "cordon.keepHunk", decided),
        lens("Undo", "cordon.undoHunk", decided),
        lens(describe(file, hunk), "cordon.reviewFile", document.uri),
      ];
    });
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private async draw(editor: vscode.TextEditor): Promise<void> {
    const { document } = editor;
    const hunks = (await this.pending.detailed(document.uri))?.hunks ?? [];
    const mark = (hunk: ReviewedHunk) => ({
      range: rangeOf(document, hunk),
      hoverMessage: hoverOf(document, hunk),
    });
    editor.setDecorations(this.added, hunks.filter(({ added }) => added > 0).map(mark));
    editor.setDecorations(this.removed, hunks.filter(({ added }) => added === 0).map(mark));
  }
}

/** Gives a hunk's new lines, or else the line after those that it removed. */
export function rangeOf(
  document: vscode.TextDocument,
  { line, added }: ReviewedHunk,
): vscode.Range {
  const last = line + Math.max(added, 1) - 1;
  return document.validateRange(new vscode.Range(line - 1, 0, last - 1, Infinity));
}

function hoverOf(
  { languageId }: vscode.TextDocument,
  { removed }: ReviewedHunk,
): vscode.MarkdownString | undefined {
  if (removed === "") return undefined;
  const shown = removed.slice(0, MOST_HOVER_CHARS).trimEnd();
  return new vscode.MarkdownString("Before the change:\n").appendCodeblock(shown, languageId);
}

function describe({ changes }: ReviewedFile, { added, removed }: ReviewedHunk): string {
  const removedLines = removed.match(/[^\n]*\n|[^\n]+/g)?.length ?? 0;
  const authors = [...new Set(changes.map(({ author }) => author))].join(", ");
  const summary = `+${added} −${removedLines} by ${authors}`;
  // Which of several changes made this hunk is not known.
  const reason = changes.length === 1 ? changes[0]?.explanation : undefined;
  const title = reason ? `${summary}: ${reason.slice(0, MOST_REASON_CHARS)}` : summary;
  return withoutIcons(withVisibleControls(title));
}
