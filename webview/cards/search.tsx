/** What `ls`, `glob` and `grep` found, and what they skipped. */

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { GlobResult, GrepResult, LsResult, Match, Skipped } from "../../extension/src/generated/protocol.js";
import { withVisibleControls } from "../../extension/src/plain-text.js";
import { Icon, PathLink, plural } from "./parts.js";

const FIRST_ITEMS = 12;

export function Listing({ result: { path, entries } }: { result: LsResult }) {
  const item = ({ name, type, size, access }: LsResult["entries"][number]) => (
    <li>
      <Icon name={access ? "lock" : type === "directory" ? "folder" : "file"} label={access ?? type} />
      {type === "file" ? (
        <PathLink path={path === "." ? name : `${path}/${name}`}>{withVisibleControls(name)}</PathLink>
      ) : (
        withVisibleControls(name)
      )}
      <span class="summary">{access ?? (size !== undefined && plural(size, "byte"))}</span>
    </li>
  );
  return <Items items={entries} draw={item} />;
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
  const item = ({ file_path, line, text }: Match, index: number) => (
    <>
      {matches[index - 1]?.file_path !== file_path && (
        <li>
          <PathLink path={file_path} line={line} />
        </li>
      )}
      <li class="match">
        <PathLink path={file_path} line={line}>
          <span class="note">{line}</span> <code>{withVisibleControls(text.trim())}</code>
        </PathLink>
      </li>
    </>
  );
  return <Items items={matches} draw={item} />;
}

export function Coverage({ skipped, truncated }: { skipped: Skipped; truncated: boolean }) {
  const counts = (Object.entries(skipped) as [string, number][]).filter(([, count]) => count > 0);
  const listed = counts.map(([why, count]) => `${count} ${why.replace("_", " ")}`).join(", ");
  return (
    <p class="note">{[truncated && "There may be more.", listed && `Skipped: ${listed}.`].filter(Boolean).join(" ")}</p>
  );
}

export function searchSummary(result: GlobResult | GrepResult): string {
  const { matches, files, total_matches } = result as GrepResult;
  return files ? plural(files.length, "file") : plural(total_matches ?? matches?.length ?? 0, "match");
}

export function Items<T>({ items, draw }: { items: T[]; draw: (item: T, index: number) => ComponentChildren }) {
  const [most, setMost] = useState(FIRST_ITEMS);
  return (
    <>
      <ul class="items">{items.slice(0, most).map(draw)}</ul>
      {items.length > most && (
        <button class="link more" onClick={() => setMost(most + 500)}>
          Show {Math.min(500, items.length - most)} more
        </button>
      )}
    </>
  );
}
