/** Tells the engine what the user does to files, so that a running command is not blamed for it. */

import * as vscode from "vscode";
import type { WindowEngine } from "./window-engine.js";

type Renames = readonly { oldUri: vscode.Uri; newUri: vscode.Uri }[];

/** What is about to be made is told too, since the watch could find it before the second event. */
export function reportUserActs(engine: WindowEngine): vscode.Disposable[] {
  const report = (uris: readonly vscode.Uri[]) =>
    engine.noteUserActs(uris.filter(({ scheme }) => scheme === "file").map(({ fsPath }) => fsPath));
  const bothEnds = (renames: Renames) => renames.flatMap(({ oldUri, newUri }) => [oldUri, newUri]);
  const { workspace } = vscode;
  return [
    workspace.onDidSaveTextDocument(({ uri }) => report([uri])),
    workspace.onDidSaveNotebookDocument(({ uri }) => report([uri])),
    workspace.onWillCreateFiles(({ files }) => report(files)),
    workspace.onDidCreateFiles(({ files }) => report(files)),
    workspace.onDidDeleteFiles(({ files }) => report(files)),
    workspace.onWillRenameFiles(({ files }) => report(bothEnds(files))),
    workspace.onDidRenameFiles(({ files }) => report(bothEnds(files))),
  ];
}
