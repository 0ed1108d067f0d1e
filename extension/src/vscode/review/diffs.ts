/** Shows the files that wait for review beside their bases, in the editor's own diffs. */

import * as vscode from "vscode";
import type { ReviewedFile } from "../../generated/protocol.js";
import { openTabs } from "../tabs.js";
import { type Pending, uriOf } from "./pending.js";

const SCHEME = "cordon-base";
const TITLE = "Agents' Changes";
/** The editor opens both sides of every file before it shows any, which for a thousand takes many seconds. */
const MOST_FILES = 150;

export class Diffs implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  /** For each base that is open, how its file stood when that was made. */
  private readonly served = new Map<string, string>();
  /** The version of each of those files that has been typed in since. */
  private readonly versions = new Map<string, number>();
  private readonly subscriptions: vscode.Disposable[];

  constructor(private readonly pending: Pending) {
    this.subscriptions = [
      this.changed,
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
      vscode.workspace.onDidChangeTextDocument(({ document: { uri, version } }) => {
        if (uri.scheme === "file" && this.served.has(uri.fsPath))
          this.versions.set(uri.fsPath, version);
      }),
      pending.onDidChange(() => this.renewBases()),
    ];
  }

  /** A file that is all kept is its own base. */
  async provideTextDocumentContent(base: vscode.Uri): Promise<string> {
    const uri = base.with({ scheme: "file" });
    // After a reload the editor asks before the first list is there.
    if (!this.pending.listed(uri) && !this.served.has(uri.fsPath)) await this.pending.refresh();
    this.served.set(uri.fsPath, this.stateOf(uri));
    const file = await this.pending.detailed(uri);
    if (file?.base !== undefined) return file.base;
    return vscode.workspace.openTextDocument(uri).then(
      (own) => own.getText(),
      () => "",
    );
  }

  async showAll(): Promise<void> {
    const texts = this.pending.files.filter(({ lines }) => lines);
    const title = texts.length > MOST_FILES ? `${TITLE}, the first of ${texts.length}` : TITLE;
    const resources = texts
      .slice(0, MOST_FILES)
      .map((file) => [uriOf(file), baseOf(file), ownOf(file)]);
    const earlier = openTabs().filter(({ label, isDirty }) => label.startsWith(TITLE) && !isDirty);
    await vscode.window.tabGroups.close(earlier);
    if (resources.length > 0)
      await vscode.commands.executeCommand("vscode.changes", title, resources);
  }

  async show(file: ReviewedFile): Promise<void> {
    const own = ownOf(file);
    const title = `${file.file_path} (${TITLE})`;
    const isText = Boolean(file.lines);
    if (isText && own) {
      await vscode.commands.executeCommand("vscode.diff", baseOf(file), own, title);
    } else if (isText) {
      const deletion = [uriOf(file), baseOf(file), undefined];
      await vscode.commands.executeCommand("vscode.changes", title, [deletion]);
    } else if (own) {
      await vscode.commands.executeCommand("revealInExplorer", own);
    }
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private renewBases(): void {
    const bases = vscode.workspace.textDocuments.filter(({ uri }) => uri.scheme === SCHEME);
    for (const { uri } of bases) {
      const own = uri.with({ scheme: "file" });
      if (this.served.get(own.fsPath) !== this.stateOf(own)) this.changed.fire(uri);
    }
  }

  private stateOf(uri: vscode.Uri): string {
    const file = this.pending.listed(uri);
    return [file?.newest, file?.lines, this.versions.get(uri.fsPath)].join();
  }
}

function baseOf(file: ReviewedFile): vscode.Uri {
  return uriOf(file).with({ scheme: SCHEME });
}

function ownOf(file: ReviewedFile): vscode.Uri | undefined {
  return file.action === "delete" ? undefined : uriOf(file);
}
