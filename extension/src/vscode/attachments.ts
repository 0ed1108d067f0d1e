/** What the user has attached in the chat. */

import * as vscode from "vscode";
import type { Attachment } from "../agent/loop.js";

/** How the editor hands over an image. Its types do not have this yet. */
interface Binary {
  mimeType: string;
  data(): Thenable<Uint8Array>;
  reference?: vscode.Uri;
}

/** Only files and images are taken, since text that the editor attaches by itself would go round the rules. */
export async function attachmentsOf({ references }: vscode.ChatRequest): Promise<Attachment[]> {
  const all = await Promise.all(references.map(({ value }) => attachment(value)));
  return all.filter((one) => one !== undefined);
}

async function attachment(value: unknown): Promise<Attachment | undefined> {
  if (isImage(value)) {
    const { reference } = value;
    const isInWorkspace =
      reference?.scheme === "file" && vscode.workspace.getWorkspaceFolder(reference);
    return isInWorkspace
      ? attachment(reference)
      : { data: Buffer.from(await value.data()).toString("base64") };
  }
  const uri = value instanceof vscode.Location ? value.uri : value;
  if (!(uri instanceof vscode.Uri) || uri.scheme !== "file") return undefined;
  if (!(value instanceof vscode.Location)) return { file_path: uri.fsPath };
  const { start, end } = value.range;
  return {
    file_path: uri.fsPath,
    start_line: start.line + 1,
    line_count: end.line - start.line + 1,
  };
}

function isImage(value: unknown): value is Binary {
  const { mimeType, data } = Object(value) as Partial<Binary>;
  return typeof data === "function" && mimeType?.startsWith("image/") === true;
}
