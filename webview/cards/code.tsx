/** Numbered lines of text, and diffs. */

import { useState } from "preact/hooks";
import { withVisibleControls } from "../../extension/src/plain-text.js";
import { send } from "../editor.js";
import { plural } from "./parts.js";

const FIRST_ROWS = 14;
const MORE_ROWS = 1000;
const SIGNS = { plain: "", added: "+", removed: "−", notice: "" };

interface Row {
  number?: number;
  kind: "plain" | "added" | "removed" | "notice";
  text: string;
}

/** The next line and the end of a hunk, in the old text and in the new. */
interface Hunk {
  oldLine: number;
  oldEnd: number;
  newLine: number;
  newEnd: number;
}

interface TextProps {
  content: string;
  firstLine: number;
  isWhole?: boolean;
  /** The file that a click on a line opens. */
  path?: string;
}

export function Text({ content, firstLine, isWhole, path }: TextProps) {
  const rows = linesOf(content).map((text, index): Row => {
    return { number: firstLine + index, kind: "plain", text };
  });
  return <Rows rows={rows} isWhole={isWhole} path={path} />;
}

/** `isWhole` shows every row at once, as a request for approval must. */
export function Diff({ diff, isWhole }: { diff: string; isWhole?: boolean }) {
  if (diff === "") return <p class="note">The text is unchanged.</p>;
  return <Rows rows={diffRows(diff)} isDiff isWhole={isWhole} />;
}

/** The line of the new text at which a diff first changes something. */
export function firstChangedLine(diff: string): number | undefined {
  return diffRows(diff).find((row) => row.kind === "added" || row.kind === "removed")?.number;
}

interface RowsProps {
  rows: Row[];
  isDiff?: boolean;
  isWhole?: boolean;
  path?: string;
}

function Rows({ rows, isDiff, isWhole, path }: RowsProps) {
  const open = (line?: number) => {
    const isSelecting = getSelection()?.isCollapsed === false;
    if (path !== undefined && !isSelecting) send({ type: "open", path, line });
  };
  const [most, setMost] = useState(FIRST_ROWS);
  const shown = isWhole ? rows : rows.slice(0, most);
  if (rows.length === 0) return null;
  return (
    <>
      <div class={path === undefined ? "code" : "code opens"} tabIndex={0}>
        <table>
          {shown.map(({ number, kind, text }) => (
            <tr class={kind} onClick={() => open(number)}>
              <td class="number">{number}</td>
              {isDiff && <td class="sign">{SIGNS[kind]}</td>}
              <td class="line">{withVisibleControls(text)}</td>
            </tr>
          ))}
        </table>
      </div>
      {shown.length < rows.length && (
        <button class="link more" onClick={() => setMost(most + MORE_ROWS)}>
          Show {plural(Math.min(MORE_ROWS, rows.length - most), "more line")}
        </button>
      )}
    </>
  );
}

function linesOf(text: string): string[] {
  return text === "" ? [] : text.replace(/\n$/, "").split("\n");
}

/** Goes by each hunk's counts, because a removed line may itself start with `-- `. */
function diffRows(diff: string): Row[] {
  const rows: Row[] = [];
  const hasSeveralFiles = diff.split(/^--- .*\n\+\+\+ /m, 3).length > 2;
  let hunk: Hunk | undefined;
  for (const line of linesOf(diff)) {
    const row = hunk && takeRow(hunk, line);
    if (row) {
      rows.push(row);
      continue;
    }
    const nextHunk = parseHunkHeader(line);
    const isFileHeader = line.startsWith("-") || line.startsWith("+");
    const followsNotice = rows.at(-1)?.kind === "notice";
    if (nextHunk) {
      hunk = nextHunk;
      const cell = / @@ (cell \d+)$/.exec(line)?.[1];
      if (cell) rows.push({ kind: "notice", text: cell });
      else if (rows.length > 0 && !followsNotice) rows.push({ kind: "notice", text: "⋯" });
    } else if (!isFileHeader) {
      rows.push({ kind: "notice", text: line });
    } else if (hasSeveralFiles && !line.endsWith("/dev/null")) {
      // A file's new name takes the place of its old one.
      if (line.startsWith("+") && followsNotice) rows.pop();
      rows.push({ kind: "notice", text: line.slice("+++ b/".length) });
    }
  }
  return rows;
}

function parseHunkHeader(line: string): Hunk | undefined {
  const header = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/.exec(line);
  if (!header) return undefined;
  const [, oldStart, oldCount = 1, newStart, newCount = 1] = header;
  return {
    oldLine: Number(oldStart),
    oldEnd: Number(oldStart) + Number(oldCount),
    newLine: Number(newStart),
    newEnd: Number(newStart) + Number(newCount),
  };
}

/** Gives the row for a line that belongs to the hunk, and moves the hunk past it. */
function takeRow(hunk: Hunk, line: string): Row | undefined {
  if (hunk.oldLine >= hunk.oldEnd && hunk.newLine >= hunk.newEnd) return undefined;
  const text = line.slice(1);
  switch (line[0]) {
    case "+":
      return { number: hunk.newLine++, kind: "added", text };
    case "-":
      return { number: hunk.oldLine++, kind: "removed", text };
    case " ":
      hunk.oldLine++;
      return { number: hunk.newLine++, kind: "plain", text };
    default:
      return undefined;
  }
}
