/** Asks the editor's language servers where a symbol is used, and how they would rename it. */

import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import type { AnswerTo } from "../engine/driver.js";
import type { FileMove, Looked, Lookup, Spot } from "../generated/protocol.js";

/** How long a document gets to catch up with its file, and a starting server to find its feet. */
const CATCH_UP_MS = 3000;
const POLL_MS = 100;

/** The public API has no way to see the files that an edit moves. */
interface WithMoves {
  _allEntries?(): { from?: vscode.Uri; to?: vscode.Uri }[];
}

export async function lookUp(
  question: Lookup,
  token?: vscode.CancellationToken,
): Promise<AnswerTo<"lookup">> {
  let timer: NodeJS.Timeout | undefined;
  let listener: vscode.Disposable | undefined;
  const answer = await new Promise<AnswerTo<"lookup">>((resolve) => {
    timer = setTimeout(resolve, question.patience_ms, "late");
    listener = token?.onCancellationRequested(() => resolve("cancelled"));
    ask(question).then(
      (lookup) => resolve({ lookup }),
      () => resolve("failed"),
    );
  });
  clearTimeout(timer);
  listener?.dispose();
  return answer;
}

async function ask({ path, at, new_name, holders }: Lookup): Promise<Looked> {
  const { uri, languageId } = await openFresh(path);
  await Promise.allSettled(holders.map(openFresh));
  await Promise.allSettled(extensionsFor(languageId).map((extension) => extension.activate()));
  const position = new vscode.Position(at.line, at.column);
  const references = await referencesOnceReady(uri, position);
  if (new_name === undefined)
    return { spots: references.map(({ uri, range }) => spot(uri, range, "")), moves: [] };
  const edit = await provide<vscode.WorkspaceEdit>("DocumentRename", uri, position, new_name);
  if (!edit) return { spots: [], moves: [] };
  const spots = edit
    .entries()
    .flatMap(([uri, edits]) => edits.map(({ range, newText }) => spot(uri, range, newText)));
  return { spots, moves: movesOf(edit) };
}

/**
 * A server registers a moment after its extension starts. Until TypeScript's has loaded the project,
 * it answers from the open files alone; only a request for implementations waits for that.
 */
async function referencesOnceReady(
  uri: vscode.Uri,
  position: vscode.Position,
): Promise<vscode.Location[]> {
  const references = async () =>
    (await provide<vscode.Location[]>("Reference", uri, position)) ?? [];
  await until(async () => (await references()).length > 0);
  await provide("Implementation", uri, position).then(undefined, () => undefined);
  return references();
}

/** The editor hears of a write to an open file a moment later, and its server only from the editor. */
async function openFresh(path: string): Promise<vscode.TextDocument> {
  const document = await vscode.workspace.openTextDocument(vscode.Uri.file(path));
  if (document.isDirty) return document;
  const onDisk = await vscode.workspace.decode(await vscode.workspace.fs.readFile(document.uri), {
    encoding: document.encoding,
  });
  const plain = (text: string) => text.replace(/\r\n?/g, "\n");
  await until(() => plain(document.getText()) === plain(onDisk));
  return document;
}

function extensionsFor(languageId: string): vscode.Extension<unknown>[] {
  return vscode.extensions.all.filter(({ packageJSON }) => {
    const { activationEvents } = packageJSON as { activationEvents?: string[] };
    return activationEvents?.includes(`onLanguage:${languageId}`);
  });
}

async function until(isSo: () => boolean | Promise<boolean>): Promise<void> {
  const deadline = performance.now() + CATCH_UP_MS;
  while (!(await isSo()) && performance.now() < deadline) await sleep(POLL_MS);
}

function provide<T>(provider: string, ...args: unknown[]): Thenable<T | undefined> {
  return vscode.commands.executeCommand(`vscode.execute${provider}Provider`, ...args);
}

function spot(uri: vscode.Uri, { start, end }: vscode.Range, text: string): Spot {
  const point = ({ line, character }: vscode.Position) => ({ line, column: character });
  return { path: pathOf(uri), start: point(start), end: point(end), text: text.toWellFormed() };
}

function movesOf(edit: vscode.WorkspaceEdit): FileMove[] {
  const entries = (edit as WithMoves)._allEntries?.() ?? [];
  return entries.flatMap(({ from, to }) =>
    from && to ? { from: pathOf(from), to: pathOf(to) } : [],
  );
}

/** What is no file has an empty path, which the core refuses. */
function pathOf(uri: vscode.Uri): string {
  return uri.scheme === "file" ? uri.fsPath : "";
}
