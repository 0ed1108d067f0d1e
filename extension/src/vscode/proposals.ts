/** Shows a change that waits for approval in the diff editor. */

import * as vscode from "vscode";
import type { ApprovalRequest } from "../generated/protocol.js";
import { openTabs } from "./tabs.js";

const SCHEME = "cordon-proposal";

export class Proposals implements vscode.TextDocumentContentProvider, vscode.Disposable {
  /** The requests whose changes are shown, by their hash. */
  private readonly shown = new Map<string, ApprovalRequest>();
  /** The unified diffs that are shown, by the query of their URI. */
  private readonly diffs = new Map<string, string>();
  private readonly registration = vscode.workspace.registerTextDocumentContentProvider(
    SCHEME,
    this,
  );

  provideTextDocumentContent({ query }: vscode.Uri): string {
    const [hash = "", file, side] = query.split("-");
    const texts = this.shown.get(hash)?.files[Number(file)]?.texts;
    return this.diffs.get(query) ?? texts?.[Number(side)] ?? "";
  }

  async show(request: ApprovalRequest): Promise<void> {
    this.shown.set(request.hash, request);
    const changes = request.files.flatMap(({ file_path, texts }, index) => {
      const uri = (side: number) =>
        vscode.Uri.from({
          scheme: SCHEME,
          path: `/${file_path}`,
          query: `${request.hash}-${index}-${side}`,
        });
      return texts ? [{ before: uri(0), after: uri(1) }] : [];
    });
    const title = titleOf(request);
    const [first] = changes;
    if (first && changes.length === 1) {
      await vscode.commands.executeCommand("vscode.diff", first.before, first.after, title);
      return;
    }
    // The first of each three is the one that labels the change.
    const resources = changes.map(({ before, after }) => [after, before, after]);
    await vscode.commands.executeCommand("vscode.changes", title, resources);
  }

  /** Shows a unified diff, and gives the way to close it. */
  async showDiff(title: string, diff: string): Promise<() => Promise<unknown>> {
    const uri = vscode.Uri.from({
      scheme: SCHEME,
      path: `/${title}.diff`,
      query: crypto.randomUUID(),
    });
    this.diffs.set(uri.query, diff);
    await vscode.window.showTextDocument(uri);
    return async () => {
      this.diffs.delete(uri.query);
      const ownTabs = openTabs().filter(
        ({ input }) => input instanceof vscode.TabInputText && input.uri.query === uri.query,
      );
      return vscode.window.tabGroups.close(ownTabs);
    };
  }

  /** Closes the tabs of a request that has been answered. */
  async close(hash: string): Promise<void> {
    const request = this.shown.get(hash);
    if (!request) return;
    this.shown.delete(hash);
    // The tab of a diff of several files tells nothing of itself but its label.
    const isOwn = ({ input, label }: vscode.Tab) =>
      input instanceof vscode.TabInputTextDiff
        ? input.modified.query.startsWith(hash)
        : label.startsWith(titleOf(request));
    await vscode.window.tabGroups.close(openTabs().filter(isOwn), true);
  }

  dispose(): void {
    this.registration.dispose();
  }
}

function titleOf({ wish }: ApprovalRequest): string {
  return `Proposed: ${wish}`;
}
