/** Numbered lines of text, and diffs. */

import { useState } from "preact/hooks";
import { withVisibleControls } from "../../extension/src/plain-text.js";
import { plural } from "./parts.js";

const FIRST_ROWS = 14;
const MORE_ROWS = 1000;

interface Row {
  number?: number;
  kind: "plain" | "added" | "removed" | "notice";
  text: string;
}

export function Text({ content, firstLine }: { content: string; firstLine: number }) {
  return <Rows rows={linesOf(content).map((text, index) => ({ number: firstLine + index, kind: "plain", text }))} />;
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

function Rows({ rows, isDiff, isWhole }: { rows: Row[]; isDiff?: boolean; isWhole?: boolean }) {
  const [most, setMost] = useState(FIRST_ROWS);
  const shown = isWhole ? rows : rows.slice(0, most);
  if (rows.length === 0) return null;
  return (
    <>
      <div class="code" tabIndex={0}>
        <table>
          {shown.map(({ number, kind, text }) => (
            <tr class={kind}>
              <td class="number">{number}</td>
              {isDiff && <td class="sign">{kind === "added" ? "+" : kind === "removed" ? "−" : ""}</td>}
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
  const at = { old: 0, new: 0, oldEnd: 0, newEnd: 0 };
  for (const line of linesOf(diff)) {
    const [sign, text] = [line[0], line.slice(1)];
    const isInHunk = at.old < at.oldEnd || at.new < at.newEnd;
    const hunk = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/.exec(line);
    if (isInHunk && sign === "+") rows.push({ number: at.new++, kind: "added", text });
    else if (isInHunk && sign === "-") rows.push({ number: at.old++, kind: "removed", text });
    else if (isInHunk && sign === " ") {
      rows.push({ number: at.new++, kind: "plain", text });
      at.old++;
    } else if (hunk) {
      [at.old, at.new] = [Number(hunk[1]), Number(hunk[3])];
      [at.oldEnd, at.newEnd] = [at.old + Number(hunk[2] ?? 1), at.new + Number(hunk[4] ?? 1)];
      if (rows.length > 0 && rows.at(-1)?.kind !== "notice") rows.push({ kind: "notice", text: "⋯" });
    } else if (sign !== "-" && sign !== "+") rows.push({ kind: "notice", text: line });
    else if (hasSeveralFiles && !line.endsWith("/dev/null")) {
      if (sign === "+" && rows.at(-1)?.kind === "notice") rows.pop();
      rows.push({ kind: "notice", text: line.slice("+++ b/".length) });
    }
  }
  return rows;
}
