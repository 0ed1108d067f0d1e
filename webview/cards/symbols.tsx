/** Symbols with their signatures or their source, and a folder's tree. */

import type { Branch, Described } from "../../extension/src/generated/protocol.js";
import { withVisibleControls } from "../../extension/src/plain-text.js";
import { Text } from "./code.js";
import { Icon, pathIn, PathLink, plural } from "./parts.js";
import { Items } from "./search.js";

const ICONS: Partial<Record<Described["kind"], string>> = { type: "interface", macro: "snippet" };

const INDENT_PIXELS = 12;

interface Nested<T> {
  node: T;
  depth: number;
}

/** Lists the nodes of a tree from top to bottom. */
function flatten<T>(nodes: T[], childrenOf: (node: T) => T[] | undefined, depth = 0): Nested<T>[] {
  return nodes.flatMap((node) => {
    const below = flatten(childrenOf(node) ?? [], childrenOf, depth + 1);
    return [{ node, depth }, ...below];
  });
}

/** Lists the symbols, each followed by those that it holds. */
export function flat(symbols: Described[]): Nested<Described>[] {
  return flatten(symbols, (symbol) => symbol.symbols);
}

/** A repository's files are not in the workspace, so they do not open. */
export function Symbols({ symbols, isLocal }: { symbols: Described[]; isLocal: boolean }) {
  const item = ({ node, depth }: Nested<Described>) => {
    const { kind, signature, file_path, line, source, source_line } = node;
    const code = <code>{withVisibleControls(signature)}</code>;
    return (
      <>
        <li class="match" style={{ paddingLeft: `${INDENT_PIXELS * depth}px` }}>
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
        {source !== undefined && (
          <Text
            content={source}
            firstLine={source_line ?? line}
            path={isLocal ? file_path : undefined}
          />
        )}
      </>
    );
  };
  return <Items items={flat(symbols)} draw={item} />;
}

/** `folder` is the path of their parent, if they are in the workspace. */
export function Tree({ branches, folder }: { branches: Branch[]; folder?: string }) {
  const item = ({ node: { name, path, language, symbols }, depth }: Nested<Placed>) => (
    <li style={{ paddingLeft: `${INDENT_PIXELS * depth}px` }}>
      <Icon name={language ? "file-code" : "folder"} label={language ?? "folder"} />
      {language && folder !== undefined ? (
        <PathLink path={path}>{withVisibleControls(name)}</PathLink>
      ) : (
        <span class="path">{withVisibleControls(name)}</span>
      )}
      <span class="summary">{plural(symbols, "symbol")}</span>
    </li>
  );
  const all = flatten(placed(branches, folder ?? "."), ({ children = [], path }) =>
    placed(children, path),
  );
  return <Items items={all} draw={item} />;
}

type Placed = Branch & { path: string };

function placed(branches: Branch[], folder: string): Placed[] {
  return branches.map((branch) => ({ ...branch, path: pathIn(folder, branch.name) }));
}
