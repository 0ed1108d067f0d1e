/** Shows the rules at work in the Explorer, and lets the user change them. */

import * as vscode from "vscode";
import type { Verdict } from "../generated/protocol.js";
import type { Calls } from "./calls.js";
import { showError, showInformation } from "./notify.js";
import { RULE_FILES } from "./rule-problems.js";

const BADGES: Partial<Record<string, string>> = { secret: "⊘", denied: "⊘", read_only: "RO" };

export class Rules implements vscode.FileDecorationProvider, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeFileDecorations = this.changed.event;
  private readonly subscriptions: vscode.Disposable[];
  /** The Explorer asks file by file, and the core is asked once for all that came together. */
  private batch: { paths: string[]; verdicts: Promise<Verdict[]> } | undefined;

  constructor(private readonly calls: Calls) {
    const refresh = () => this.changed.fire(undefined);
    const watcher = vscode.workspace.createFileSystemWatcher(`**/{${RULE_FILES.join(",")}}`);
    this.subscriptions = [
      this.changed,
      watcher,
      ...[watcher.onDidCreate, watcher.onDidChange, watcher.onDidDelete].map((event) =>
        event(refresh),
      ),
      vscode.workspace.onDidGrantWorkspaceTrust(refresh),
      vscode.workspace.onDidChangeWorkspaceFolders(refresh),
      vscode.workspace.onDidChangeConfiguration((change) => {
        if (change.affectsConfiguration("cordon")) refresh();
      }),
      vscode.window.registerFileDecorationProvider(this),
      onFiles("cordon.hide", (uri) => this.restrict(uri, false)),
      onFiles("cordon.makeReadOnly", (uri) => this.restrict(uri, true)),
      onFiles("cordon.liftRule", (uri) => this.lift(uri)),
      onFiles("cordon.explain", (uri) => this.explain(uri)),
    ];
  }

  async provideFileDecoration(uri: vscode.Uri): Promise<vscode.FileDecoration | undefined> {
    if (uri.scheme !== "file" || !vscode.workspace.getWorkspaceFolder(uri)) return undefined;
    const verdict = await this.verdictOn(uri.fsPath);
    if (!verdict || verdict.can_write) return undefined;
    // In an untrusted workspace every file would have the same badge.
    if (verdict.can_read && !vscode.workspace.isTrusted) return undefined;
    return new vscode.FileDecoration(
      BADGES[verdict.rule?.tier ?? "denied"],
      `Cordon: ${verdict.summary}`,
    );
  }

  /** Lifts the secret or denied rule from one file or folder, in the user's own settings. */
  async allow(path: string): Promise<void> {
    await setAllow((await this.verdictOn(path))?.allow);
    const verdict = await this.verdictOn(path);
    const opened = verdict?.is_folder
      ? "Agents can now read what is in it, except secret files and what another rule hides."
      : "Agents can now read it.";
    const outcome = verdict?.can_read
      ? `${opened} The setting cordon.allow lists it.`
      : verdict?.summary;
    showInformation(`${path}: ${outcome}`);
  }

  async verdictOn(path: string): Promise<Verdict | undefined> {
    this.batch ??= { paths: [], verdicts: this.checkSoon() };
    const index = this.batch.paths.length;
    this.batch.paths.push(path);
    const verdicts = await this.batch.verdicts;
    return verdicts[index];
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private async checkSoon(): Promise<Verdict[]> {
    await new Promise((resolve) => setTimeout(resolve));
    const paths = this.batch?.paths ?? [];
    this.batch = undefined;
    const result = await this.calls.command("check", { paths });
    return result.success ? result.paths : [];
  }

  private async restrict(uri: vscode.Uri, read_only: boolean): Promise<void> {
    const result = await this.calls.command("restrict", { path: uri.fsPath, read_only });
    if (!result.success) return showError(result.error);
    await setAllow(result.allow);
    this.changed.fire(undefined);
    const verdict = await this.verdictOn(uri.fsPath);
    const isStillOpen = read_only ? verdict?.can_write : verdict?.can_read;
    if (isStillOpen)
      showError(`${verdict?.path}: the new rule has no effect. Look at your setting cordon.allow.`);
  }

  private async lift(uri: vscode.Uri): Promise<void> {
    const result = await this.calls.command("unrestrict", { path: uri.fsPath });
    if (!result.success) return showError(result.error);
    await setAllow(result.allow);
    this.changed.fire(undefined);
    const { path = uri.fsPath, summary = "" } = (await this.verdictOn(uri.fsPath)) ?? {};
    showInformation(`${path}: ${result.message} ${summary}`);
  }

  private async explain(uri: vscode.Uri): Promise<void> {
    const result = await this.calls.command("check", { paths: [uri.fsPath] });
    const lines = result.success
      ? result.paths.map(({ path, summary }) => `${path}: ${summary}`)
      : [result.error];
    showInformation(lines.join(" "));
  }
}

/** Writes the user's setting `allow`, if the core has a new value for it. */
async function setAllow(patterns: string[] | null | undefined): Promise<void> {
  if (!patterns) return;
  const settings = vscode.workspace.getConfiguration("cordon");
  await settings.update("allow", patterns, vscode.ConfigurationTarget.Global);
}

/** Registers a command that acts on the Explorer's selection, or else on the active file. */
function onFiles(command: string, act: (uri: vscode.Uri) => Promise<void>): vscode.Disposable {
  return vscode.commands.registerCommand(command, async (clicked: unknown, selected: unknown) => {
    const given: unknown[] = Array.isArray(selected)
      ? selected
      : [clicked ?? vscode.window.activeTextEditor?.document.uri];
    const uris = given.filter((uri) => uri instanceof vscode.Uri);
    if (uris.length === 0)
      void vscode.window.showInformationMessage(
        "Open a file first, or use the Explorer's context menu.",
      );
    for (const uri of uris) await act(uri);
  });
}
