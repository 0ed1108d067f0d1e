/** An open notebook as the JSON that saving it would write, and cells from such JSON. */

import * as vscode from "vscode";

type Lines = string | string[];

export interface StoredNotebook {
  cells: StoredCell[];
  metadata: unknown;
}

export interface StoredCell {
  attachments?: unknown;
  cell_type: string;
  execution_count?: number | null;
  id?: string;
  metadata: unknown;
  outputs?: StoredOutput[];
  source: Lines;
}

interface StoredOutput {
  data?: Record<string, unknown>;
  ename?: string;
  evalue?: string;
  execution_count?: number | null;
  metadata?: unknown;
  name?: string;
  output_type: string;
  text?: Lines;
  traceback?: string[];
}

/** What VS Code's own reader of the format keeps beside a notebook, a cell or an output. */
interface Kept {
  attachments?: unknown;
  execution_count?: number | null;
  executionCount?: number | null;
  id?: string;
  indentAmount?: string;
  metadata?: unknown;
  nbformat?: number;
  nbformat_minor?: number;
  outputType?: string;
}

const OWN_TYPE = "application/vnd.code.notebook.";
const { Code, Markup } = vscode.NotebookCellKind;

export function asJson(notebook: vscode.NotebookDocument): string {
  const kept: Kept = notebook.metadata;
  const { indentAmount = " ", metadata = {}, nbformat = 4, nbformat_minor = 2 } = kept;
  const cells = notebook.getCells().map(storedCell);
  return `${JSON.stringify({ cells, metadata, nbformat, nbformat_minor }, null, indentAmount)}\n`;
}

/** `language` is that of the notebook's code. */
export function cellFrom(stored: StoredCell, language: string): vscode.NotebookCellData {
  const { cell_type, source, outputs = [], ...kept } = stored;
  const kind = cell_type === "markdown" ? Markup : Code;
  const cell = new vscode.NotebookCellData(
    kind,
    joined(source),
    cell_type === "code" ? language : cell_type,
  );
  cell.metadata = kept;
  cell.outputs = outputs.map(outputFrom);
  cell.executionSummary = { executionOrder: stored.execution_count ?? undefined };
  return cell;
}

export function joined(lines: Lines): string {
  return typeof lines === "string" ? lines : lines.join("");
}

function storedCell({ kind, document, outputs, metadata: own }: vscode.NotebookCell): StoredCell {
  const kept: Kept = own;
  const { attachments, execution_count = null, id, metadata = {} } = kept;
  const source = linesOf(document.getText());
  if (kind === Markup) return { attachments, cell_type: "markdown", id, metadata, source };
  if (document.languageId === "raw") return { attachments, cell_type: "raw", id, metadata, source };
  return {
    cell_type: "code",
    execution_count,
    id,
    metadata,
    outputs: outputs.map(storedOutput),
    source,
  };
}

function storedOutput({ items, metadata: own }: vscode.NotebookCellOutput): StoredOutput {
  const name = items[0]?.mime.startsWith(OWN_TYPE) && items[0].mime.slice(OWN_TYPE.length);
  const text = () => items.map(({ data }) => Buffer.from(data).toString()).join("");
  if (name === "error") {
    const { name: ename, message: evalue, stack = "" } = JSON.parse(text()) as Error;
    return { ename, evalue, output_type: "error", traceback: stack.split("\n") };
  }
  if (name) return { name, output_type: "stream", text: linesOf(text()) };
  const kept: Kept = own ?? {};
  const { executionCount, metadata = {}, outputType = "display_data" } = kept;
  const data = Object.fromEntries(items.map((item) => [item.mime, storedItem(item)]));
  const execution_count = outputType === "execute_result" ? (executionCount ?? null) : undefined;
  return { data, execution_count, metadata, output_type: outputType };
}

function storedItem({ mime, data }: vscode.NotebookCellOutputItem): unknown {
  const bytes = Buffer.from(data);
  if (isBinary(mime)) return bytes.toString("base64");
  return isJson(mime) ? JSON.parse(bytes.toString()) : linesOf(bytes.toString());
}

function outputFrom(stored: StoredOutput): vscode.NotebookCellOutput {
  const { output_type: outputType, execution_count: executionCount, metadata } = stored;
  return new vscode.NotebookCellOutput(itemsFrom(stored), { outputType, executionCount, metadata });
}

function itemsFrom(stored: StoredOutput): vscode.NotebookCellOutputItem[] {
  const Item = vscode.NotebookCellOutputItem;
  const { name, text, ename = "", evalue = "", traceback, data = {} } = stored;
  if (text !== undefined) return [Item.text(joined(text), OWN_TYPE + name)];
  if (traceback) return [Item.error({ name: ename, message: evalue, stack: traceback.join("\n") })];
  return Object.entries(data).map(([mime, value]) => {
    if (isJson(mime)) return Item.json(value, mime);
    return new Item(Buffer.from(joined(value as Lines), isBinary(mime) ? "base64" : "utf8"), mime);
  });
}

function linesOf(text: string): string[] {
  return text.replaceAll("\r\n", "\n").match(/[^\n]*\n|[^\n]+/g) ?? [];
}

function isBinary(mime: string): boolean {
  return mime.startsWith("image/") && mime !== "image/svg+xml";
}

function isJson(mime: string): boolean {
  return mime.endsWith("json");
}
