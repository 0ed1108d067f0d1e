/**
 * The editor's side of a change: documents with unsaved typing, and the errors that language
 * servers report.
 */

import * as vscode from "vscode";
import type { AnswerTo } from "../engine/driver.js";
import type { Diagnose, Document, Problem, TypeInto, Typing } from "../generated/protocol.js";
import { asJson } from "./notebook-format.js";
import { addNotebookEdits, jupyterNotebooks, versionOf } from "./notebooks.js";
import { openTabs } from "./tabs.js";

/** A server often reports twice: syntax first, and types a moment later. */
const SETTLE_MS = 200;

/** Reading a document's text is put off until it is known to be needed. */
export function unsavedDocuments(): (Omit<Document, "text"> & { read?: () => string })[] {
  const isUnsaved = (document: { isDirty: boolean; uri: vscode.Uri }) =>
    document.isDirty && document.uri.scheme === "file";
  const texts = vscode.workspace.textDocuments.filter(isUnsaved).map((document) => ({
    path: document.uri.fsPath,
    version: document.version,
    read: () => document.getText(),
  }));
  const notebooks = jupyterNotebooks()
    .filter(isUnsaved)
    .map((notebook) => ({
      path: notebook.uri.fsPath,
      version: versionOf(notebook),
      read: () => asJson(notebook),
    }));
  // Custom editors have no document, but their tabs know.
  const custom = openTabs().flatMap(({ input, isDirty }) =>
    input instanceof vscode.TabInputCustom ? [{ isDirty, uri: input.uri }] : [],
  );
  const others = [...vscode.workspace.notebookDocuments, ...custom]
    .filter(isUnsaved)
    .map(({ uri }) => ({ path: uri.fsPath, version: 0 }));
  // Of several for one file, the last counts.
  const all = [...others, ...texts, ...notebooks];
  return [...new Map(all.map((document) => [document.path, document])).values()];
}

/** Makes one edit for all documents, so that one Undo takes it back. Nothing is saved. */
export async function typeInto({ documents }: TypeInto): Promise<AnswerTo<"type">> {
  try {
    const edit = new vscode.WorkspaceEdit();
    const isCurrent = documents.every((typing) => addEdits(edit, typing));
    if (!isCurrent) return "failed";
    const isApplied = await vscode.workspace.applyEdit(edit);
    return isApplied ? { type: {} } : "failed";
  } catch {
    return "failed";
  }
}

/** Adds one document's edits, and says whether it is still at the version that they were made for. */
function addEdits(all: vscode.WorkspaceEdit, { path, version, edits }: Typing): boolean {
  const isAtPath = ({ uri }: { uri: vscode.Uri }) => uri.scheme === "file" && uri.fsPath === path;
  const notebook = jupyterNotebooks().find((open) => open.isDirty && isAtPath(open));
  if (notebook) {
    addNotebookEdits(all, notebook, edits);
    return versionOf(notebook) === version;
  }
  const document = vscode.workspace.textDocuments.find(isAtPath);
  if (document?.version !== version) return false;
  for (const { start, end, text } of edits) {
    const range = new vscode.Range(document.positionAt(start), document.positionAt(end));
    all.replace(document.uri, range, text);
  }
  return true;
}

/** No server has heard of the change yet, so what stands now is what was there before it. */
export async function newErrors({ paths, patience_ms }: Diagnose): Promise<AnswerTo<"diagnose">> {
  // Servers report on the files that are open, and a change to any other should not wait for them.
  const open = vscode.workspace.textDocuments.filter(
    ({ uri, languageId }) => uri.scheme === "file" && languageId !== "plaintext",
  );
  const wanted = new Map(paths.map((path) => [vscode.Uri.file(path).toString(), path]));
  const uris = open.map(({ uri }) => uri).filter((uri) => wanted.has(uri.toString()));
  if (uris.length === 0) return { diagnose: [] };
  const errors = () => uris.flatMap((uri) => errorsIn(uri, wanted.get(uri.toString()) ?? ""));
  const before = errors();
  const added = () => withoutKnown(errors(), before);
  let listener: vscode.Disposable | undefined;
  await new Promise((resolve) => {
    setTimeout(resolve, patience_ms);
    listener = vscode.languages.onDidChangeDiagnostics(() => {
      if (added().length > 0) setTimeout(resolve, SETTLE_MS);
    });
  });
  listener?.dispose();
  return { diagnose: added() };
}

function errorsIn(uri: vscode.Uri, file_path: string): Problem[] {
  return vscode.languages
    .getDiagnostics(uri)
    .filter(({ severity }) => severity === vscode.DiagnosticSeverity.Error)
    .map(({ range, message }) => ({ file_path, line: range.start.line + 1, message }));
}

/** Each known error cancels one with the same file and message, on whichever line it now is. */
function withoutKnown(errors: Problem[], known: Problem[]): Problem[] {
  const unmatched = [...known];
  const added: Problem[] = [];
  for (const error of errors) {
    const at = unmatched.findIndex(
      ({ file_path, message }) => file_path === error.file_path && message === error.message,
    );
    if (at < 0) added.push(error);
    else unmatched.splice(at, 1);
  }
  return added;
}
