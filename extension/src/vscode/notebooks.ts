/** A Jupyter notebook with unsaved typing, which the core reads and edits as the text of its JSON. */

import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import type { TypedEdit } from "../generated/protocol.js";
import {
  asJson,
  cellFrom,
  joined,
  type StoredCell,
  type StoredNotebook,
} from "./notebook-format.js";

const versions = new WeakMap<vscode.NotebookDocument, { state: string; version: number }>();
let newestVersion = 0;

export function jupyterNotebooks(): vscode.NotebookDocument[] {
  return vscode.workspace.notebookDocuments.filter(
    ({ uri, notebookType }) => uri.scheme === "file" && notebookType === "jupyter-notebook",
  );
}

/** Rises with every change to the notebook or to the text of a cell. */
export function versionOf(notebook: vscode.NotebookDocument): number {
  const cells = notebook.getCells().map(({ document }) => document.version);
  const state = [notebook.version, ...cells].join();
  const known = versions.get(notebook);
  if (known?.state === state) return known.version;
  versions.set(notebook, { state, version: ++newestVersion });
  return newestVersion;
}

/**
 * Adds the changes to cells and metadata that amount to these edits of the notebook's JSON. It
 * throws if they leave no notebook.
 */
export function addNotebookEdits(
  all: vscode.WorkspaceEdit,
  notebook: vscode.NotebookDocument,
  edits: TypedEdit[],
): void {
  const json = asJson(notebook).toWellFormed();
  const apply = (whole: string, { start, end, text }: TypedEdit) =>
    whole.slice(0, start) + text + whole.slice(end);
  const before = JSON.parse(json) as StoredNotebook;
  const after = JSON.parse(edits.reduceRight(apply, json)) as StoredNotebook;
  if (!isDeepStrictEqual(before.metadata, after.metadata)) {
    const metadata = { ...notebook.metadata, metadata: after.metadata };
    all.set(notebook.uri, [vscode.NotebookEdit.updateNotebookMetadata(metadata)]);
  }
  const differsOnlyInSources = isDeepStrictEqual(
    before.cells.map(withoutSource),
    after.cells.map(withoutSource),
  );
  if (differsOnlyInSources) {
    after.cells.forEach(({ source }, index) => retype(all, notebook.cellAt(index), joined(source)));
  } else {
    all.set(notebook.uri, [replaceCells(notebook, before.cells, after.cells)]);
  }
}

function retype(
  all: vscode.WorkspaceEdit,
  { document }: vscode.NotebookCell,
  source: string,
): void {
  const old = document.getText();
  if (old.replaceAll("\r\n", "\n") === source) return;
  all.replace(
    document.uri,
    new vscode.Range(document.positionAt(0), document.positionAt(old.length)),
    source,
  );
}

/** The cells at both ends that are as before are left alone. */
function replaceCells(
  notebook: vscode.NotebookDocument,
  before: StoredCell[],
  after: StoredCell[],
): vscode.NotebookEdit {
  const shared = Math.min(before.length, after.length);
  const isSameAt = (index: number) => isDeepStrictEqual(before.at(index), after.at(index));
  let head = 0;
  while (head < shared && isSameAt(head)) head++;
  let tail = 0;
  while (head + tail < shared && isSameAt(-1 - tail)) tail++;
  const code = notebook.getCells().find((_, index) => before[index]?.cell_type === "code");
  const language = code?.document.languageId ?? "python";
  const cells = after.slice(head, after.length - tail).map((cell) => cellFrom(cell, language));
  return vscode.NotebookEdit.replaceCells(
    new vscode.NotebookRange(head, before.length - tail),
    cells,
  );
}

function withoutSource(cell: StoredCell): StoredCell {
  return { ...cell, source: [] };
}
