/** Symbols with their signatures or their source, and a folder's tree. */

import type { Branch, Described } from "../../extension/src/generated/protocol.js";
import { withVisibleControls } from "../../extension/src/plain-text.js";
import { Text } from "./code.js";
import { Icon, PathLink, plural } from "./parts.js";
import { Items } from "./search.js";

const ICONS: Partial<Record<Described["kind"], string>> = { type: "interface", macro: "snippet" };

/** Nested ones too, each with its depth. */
export function flat(all: Described[], depth = 0): [Described, number][] {
  return all.flatMap((one) => [[one, depth], ...flat(one.symbols ?? [], depth + 1)]);
}

/** A repository's files are not in the workspace, so they do not open. */
export function Symbols({ symbols, isLocal }: { symbols: Described[]; isLocal: boolean }) {
  const item = ([{ kind, signature, file_path, line, source, source_line }, depth]: [Described, number]) => {
    const code = <code>{withVisibleControls(signature)}</code>;
    return (
      <>
        <li class="match" style={{ paddingLeft: `${12 * depth}px` }}>
          <Icon name={`symbol-${ICONS[kind] ?? kind}`} label={kind} />
          {isLocal ? (
            <PathLink path={file_path} line={line}>
              {code}
            </PathLink>
          ) : (
            <span class="path">{code}</span>
          )}
          <span class="summary">
            {withVisibleControls(file_path.split("/").pop() ?? "")}:{line}
          </span>
        </li>
        {source !== undefined && <Text content={source} firstLine={source_line ?? line} />}
      </>
    );
  };
  return <Items items={flat(symbols)} draw={item} />;
}

export function Tree({ branches }: { branches: Branch[] }) {
  const flat = (all: Branch[], depth: number): [Branch, number][] =>
    all.flatMap((one) => [[one, depth], ...flat(one.children ?? [], depth + 1)]);
  const item = ([{ name, language, symbols }, depth]: [Branch, number]) => (
    <li style={{ paddingLeft: `${12 * depth}px` }}>
      <Icon name={language ? "file-code" : "folder"} label={language ?? "folder"} />
      <span class="path">{withVisibleControls(name)}</span>
      <span class="summary">{plural(symbols, "symbol")}</span>
    </li>
  );
  return <Items items={flat(branches, 0)} draw={item} />;
}
