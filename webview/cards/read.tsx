/** What `read` gave: text, an image, or the facts of a PDF or another binary file. */

import type { FileOutcome, ReadResult } from "../../extension/src/generated/protocol.js";
import { Cells } from "./cells.js";
import { Text } from "./code.js";
import { Icon, PathLink, plural } from "./parts.js";
import { Pdf } from "./pdf.js";
import { Refusal } from "./refusal.js";

export function ReadBody({ result }: { result: ReadResult }) {
  const { file_type, mime_type, content, data, lines_shown, cells, text } = result;
  if (cells) return <Cells cells={cells} />;
  if (file_type === "text")
    return (
      <Text
        content={content ?? ""}
        firstLine={lines_shown?.[0] ?? 1}
        path={result.source_type === "workspace" ? result.file_path : undefined}
      />
    );
  if (file_type === "image" && data !== undefined) {
    return <img class="picture" src={`data:${mime_type};base64,${data}`} alt={result.file_path} />;
  }
  if (file_type === "pdf" && data !== undefined) return <Pdf data={data} />;
  if (text !== undefined) return <Text content={text} firstLine={1} />;
  return (
    <div class="file-card">
      <Icon name={file_type === "pdf" ? "file-pdf" : "file-binary"} />
      <div>
        <strong>{file_type === "pdf" ? "PDF document" : "Binary file"}</strong>
        <p class="note">
          {mime_type}, {plural(result.size, "byte")}
        </p>
      </div>
    </div>
  );
}

export function SeveralFiles({ files }: { files: FileOutcome[] }) {
  return files.map((file) =>
    file.success ? (
      <>
        <PathLink path={file.file_path} line={file.lines_shown?.[0] || undefined} />
        <ReadBody result={file} />
      </>
    ) : (
      <Refusal failure={file} />
    ),
  );
}

export function readSummary(result: ReadResult): string {
  const { lines_shown, total_lines, total_cells, total_pages, size } = result;
  if (total_cells !== undefined) return plural(total_cells, "cell");
  if (total_pages !== undefined) return plural(total_pages, "page");
  if (!lines_shown || total_lines === undefined) return plural(size, "byte");
  const [first, last] = lines_shown;
  const isWhole = first <= 1 && last === total_lines;
  return isWhole ? plural(total_lines, "line") : `${first}–${last} of ${total_lines}`;
}
