/** What the user has typed and unticked in the requests that wait. It outlasts a turn of the page. */

import { useEffect, useState } from "preact/hooks";
import type {
  ApprovalRequest,
  RequestedFile,
  Unticked,
} from "../extension/src/generated/protocol.js";
import type { CallEntry, Verdict } from "../extension/src/panel-messages.js";
import { keep, kept } from "./editor.js";

const MOST_DRAFTS = 100;

export interface Draft {
  reason: string;
  /** The names of files and hunks. */
  unticked: string[];
}

export interface Piece {
  /** The name stays the same when the request is shown afresh. */
  name: string;
  diff: string;
}

const listeners = new Set<() => void>();

/** Draws its component again whenever any draft changes. */
export function useDrafts(): void {
  const [, setCount] = useState(0);
  useEffect(() => {
    const listener = () => setCount((count) => count + 1);
    listeners.add(listener);
    return () => listeners.delete(listener);
  }, []);
}

export function draftOf(call: CallEntry): Draft {
  return kept().drafts?.[nameOf(call)] ?? { reason: "", unticked: [] };
}

export function setDraft(call: CallEntry, change: Partial<Draft>): void {
  const others = Object.entries(kept().drafts ?? {}).slice(-MOST_DRAFTS);
  keep({
    drafts: { ...Object.fromEntries(others), [nameOf(call)]: { ...draftOf(call), ...change } },
  });
  listeners.forEach((listener) => listener());
}

/** Splits a file's diff into what stands before its first hunk, and its hunks. */
export function piecesOf({ file_path, diff }: RequestedFile): { head: string; hunks: Piece[] } {
  const [head = "", ...hunks] = diff.split(/(?<=\n)(?=@@ -)/);
  const changes = hunks.map(changedLinesOf);
  const piece = (hunk: string, index: number) => {
    const own = changes[index];
    // Hunks that change the same lines are told apart by their order.
    const ordinal = changes.slice(0, index).filter((other) => other === own).length;
    return { name: [file_path, ordinal, own].join("\n"), diff: hunk };
  };
  return { head, hunks: hunks.map(piece) };
}

function changedLinesOf(hunk: string): string {
  const changed = hunk.split("\n").filter((line) => /^[-+]/.test(line));
  return changed.join("\n");
}

export function verdictOn(call: CallEntry, { hash, files }: ApprovalRequest): Verdict {
  const { reason, unticked: names } = draftOf(call);
  const unticked = files.flatMap((file, fileIndex): Unticked[] => {
    if (names.includes(file.file_path)) return [{ file: fileIndex }];
    const { hunks } = piecesOf(file);
    const hunkIndexes = hunks.flatMap(({ name }, index) => (names.includes(name) ? index : []));
    return hunkIndexes.length > 0 ? [{ file: fileIndex, hunks: hunkIndexes }] : [];
  });
  return { id: call.id, hash, reason, unticked };
}

/** A draft's name has its call's time too, since ids start again after a reload. */
function nameOf({ id, time }: CallEntry): string {
  return `${id} at ${time}`;
}
