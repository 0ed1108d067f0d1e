/** What `ls`, `glob` and `grep` found, and what they skipped. */

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type {
  GlobResult,
  GrepResult,
  LsResult,
  Match,
  Skipped,
} from "../../extension/src/generated/protocol.js";
import { withVisibleControls } from "../../extension/src/plain-text.js";
import { Icon, pathIn, PathLink, plural } from "./parts.js";

const FIRST_ITEMS = 12;
const MORE_ITEMS = 500;
const MOST_LEAD_CHARS = 16;

type Entry = LsResult["entries"][number];

export function Listing({ result: { path, entries } }: { result: LsResult }) {
  const item = ({ name, type, size, access }: Entry) => (
    <li>
      <Icon name={iconOf(type, access)} label={access ?? type} />
      {type === "file" ? (
        <PathLink path={pathIn(path, name)}>{withVisibleControls(name)}</PathLink>
      ) : (
        withVisibleControls(name)
      )}
      <span class="summary">{access ?? (size !== undefined && plural(size, "byte"))}</span>
    </li>
  );
  return <Items items={entries} draw={item} />;
}

function iconOf(type: Entry["type"], access: Entry["access"]): string {
  if (access) return "lock";
  return type === "directory" ? "folder" : "file";
}

export function Paths({ paths }: { paths: string[] }) {
  const item = (path: string) => (
    <li>
      <PathLink path={path} />
    </li>
  );
  return <Items items={paths} draw={item} />;
}

export function Matches({ matches }: { matches: Match[] }) {
  const item = (match: Match, index: number) => {
    const { file_path, line, cell, before = [], after = [] } = match;
    const neighbourAt = (at: number) => {
      const other = matches[at];
      return other?.file_path === file_path && other.cell === cell ? other : undefined;
    };
    const previous = neighbourAt(index - 1);
    const nextLine = neighbourAt(index + 1)?.line ?? Infinity;
    const startsFile = matches[index - 1]?.file_path !== file_path;
    // A line between two matches is shown once.
    const shownTo = previous ? lastLineOf(previous) + (previous.after?.length ?? 0) : 0;
    const row = (number: number, text: ComponentChildren, kind: string) => (
      <li class={`match ${kind}`}>
        <PathLink path={file_path} line={number}>
          <span class="note">{cell ? `cell ${cell}` : number}</span> <code>{text}</code>
        </PathLink>
      </li>
    );
    const context = (first: number, lines: string[]) =>
      lines.map((text, offset) => {
        const number = first + offset;
        const isNew = number < line ? number > shownTo : number < nextLine;
        return isNew && row(number, withVisibleControls(text.trim()), "context");
      });
    return (
      <>
        {startsFile && (
          <li>
            <PathLink path={file_path} line={line} />
          </li>
        )}
        {context(line - before.length, before)}
        {row(line, marked(match), "")}
        {context(lastLineOf(match) + 1, after)}
      </>
    );
  };
  return <Items items={matches} draw={item} />;
}

function lastLineOf({ line, text }: Match): number {
  return line + text.split("\n").length - 1;
}

/** A long start is cut, so that the match itself is in view. */
function marked({ text, span: [start, end] = [0, 0] }: Match): ComponentChildren {
  const lead = [...text.slice(0, start).trimStart()];
  const shownLead = lead.length > MOST_LEAD_CHARS ? ["…", ...lead.slice(-MOST_LEAD_CHARS)] : lead;
  const plain = (part: string) => withVisibleControls(part.replaceAll("\n", " ⏎ "));
  return (
    <>
      {plain(shownLead.join(""))}
      {end > start && <mark>{plain(text.slice(start, end))}</mark>}
      {plain(text.slice(end).trimEnd())}
    </>
  );
}

export function Coverage({ skipped, truncated }: { skipped: Skipped; truncated: boolean }) {
  const counts = (Object.entries(skipped) as [string, number][]).filter(([, count]) => count > 0);
  const listed = counts.map(([why, count]) => `${count} ${why.replace("_", " ")}`).join(", ");
  const sentences: string[] = [];
  if (truncated) sentences.push("There may be more.");
  if (listed) sentences.push(`Skipped: ${listed}.`);
  return <p class="note">{sentences.join(" ")}</p>;
}

export function searchSummary(result: GlobResult | GrepResult): string {
  const { matches, files, total_matches } = result as GrepResult;
  if (files) return plural(files.length, "file");
  return plural(total_matches ?? matches?.length ?? 0, "match");
}

interface ItemsProps<T> {
  items: T[];
  draw: (item: T, index: number) => ComponentChildren;
}

/** A list that shows its first items, and more on a click. */
export function Items<T>({ items, draw }: ItemsProps<T>) {
  const [most, setMost] = useState(FIRST_ITEMS);
  return (
    <>
      <ul class="items">{items.slice(0, most).map(draw)}</ul>
      {items.length > most && (
        <button class="link more" onClick={() => setMost(most + MORE_ITEMS)}>
          Show {Math.min(MORE_ITEMS, items.length - most)} more
        </button>
      )}
    </>
  );
}
