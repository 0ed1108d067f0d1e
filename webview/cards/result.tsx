/** For each tool, the few words and the body that show its result. */

import type { ComponentChildren } from "preact";
import type {
  FilesResult,
  SymbolsResult,
  ToolName,
  ToolResult,
} from "../../extension/src/generated/protocol.js";
import { Files, UndoButtons } from "./changes.js";
import { Diff, Text } from "./code.js";
import { commandSummary, EndedCommand } from "./command.js";
import { Edits } from "./edits.js";
import { Icon, PathLink, plural, Warning } from "./parts.js";
import { ReadBody, readSummary, SeveralFiles } from "./read.js";
import { Refusal } from "./refusal.js";
import { Coverage, Listing, Matches, Paths, searchSummary } from "./search.js";
import { flat, Symbols, Tree } from "./symbols.js";
import { Variables } from "./variables.js";

type Success<T extends ToolName> = Extract<ToolResult<T>, { success: true }>;

interface Card<T extends ToolName> {
  summary(result: Success<T>): string;
  /** Draws whatever the diff, the skipped counts and the warnings do not say. */
  body?(result: Success<T>): ComponentChildren;
}

const FILES = {
  summary: ({ files }: FilesResult) => plural(files.length, "file"),
  body: ({ files }: FilesResult) => <Files files={files} />,
};

const SYMBOLS = {
  summary: ({ symbols }: SymbolsResult) => plural(symbols.length, "symbol"),
  body: ({ symbols, source_type }: SymbolsResult) => (
    <Symbols symbols={symbols} isLocal={source_type === "workspace"} />
  ),
};

/** A tool without a card still shows its diff, its warnings and its refusals. */
const CARDS: { [T in ToolName]?: Card<T> } = {
  read: {
    summary: (result) =>
      "files" in result ? plural(result.files.length, "file") : readSummary(result),
    body: (result) =>
      "files" in result ? <SeveralFiles files={result.files} /> : <ReadBody result={result} />,
  },
  write: {
    summary: (result) => (result.is_new_file ? "created" : plural(result.bytes_written, "byte")),
  },
  edit: {
    summary: (result) =>
      result.is_new_file ? "created" : plural(result.replacements_made, "replacement"),
  },
  multiedit: {
    summary: (result) =>
      `${result.edits_successful} of ${plural(result.edit_results.length, "edit")}`,
    body: (result) => <Edits edits={result.edit_results} />,
  },
  notebook: { summary: ({ action, cell }) => `${action} cell ${cell}` },
  patch: FILES,
  replace: { summary: ({ found, preview }) => plural(found, preview ? "match" : "replacement") },
  move: FILES,
  delete: FILES,
  env: {
    summary: ({ variables, is_new_file }) =>
      is_new_file ? "created" : plural(variables.length, "variable"),
    body: (result) => <Variables result={result} />,
  },
  run: { summary: commandSummary, body: (result) => <EndedCommand {...result} /> },
  changes: {
    summary: ({ changes }) => plural(changes.length, "change"),
    body: ({ changes }) => (
      <Files files={changes.flatMap(({ files, undone }) => (undone ? [] : files))} />
    ),
  },
  undo: FILES,
  fetch: {
    summary: ({ total_lines }) => plural(total_lines, "line"),
    body: ({ content, start_line }) => <Text content={content} firstLine={start_line} />,
  },
  research: {
    summary: ({ sources }) => plural(sources.length, "source"),
    body: ({ answer }) => <Text content={answer} firstLine={1} />,
  },
  remember: { summary: ({ status }) => status },
  recall: {
    summary: ({ facts }) => plural(facts.length, "fact"),
    body: ({ facts }) => {
      const lines = facts.map(
        ({ subject, relation, object }) => `${subject} ${relation} ${object}`,
      );
      return <Text content={lines.join("\n")} firstLine={1} />;
    },
  },
  index: {
    summary: (result) =>
      `${plural(result.symbols_indexed, "symbol")} in ${plural(result.files_indexed, "file")}`,
  },
  outline: {
    summary: ({ symbols, tree = [] }) => {
      if (symbols) return plural(flat(symbols).length, "symbol");
      const fileCount = tree.reduce((sum, { files }) => sum + files, 0);
      return plural(fileCount, "file");
    },
    body: (result) =>
      result.symbols ? (
        <Symbols symbols={result.symbols} isLocal={result.source_type === "workspace"} />
      ) : (
        <Tree
          branches={result.tree ?? []}
          folder={result.source_type === "workspace" ? result.path : undefined}
        />
      ),
  },
  symbols: SYMBOLS,
  symbol: SYMBOLS,
  references: {
    summary: ({ references }) => plural(references.length, "reference"),
    body: ({ references }) => <Matches matches={references} />,
  },
  rename: FILES,
  ls: {
    summary: (result) => plural(result.entries.length, "name"),
    body: (result) => <Listing result={result} />,
  },
  glob: { summary: searchSummary, body: (result) => <Paths paths={result.matches} /> },
  grep: {
    summary: searchSummary,
    body: ({ matches, files, counts = [], not_searched }) => {
      if (not_searched) return <Warning text={not_searched} />;
      if (matches) return <Matches matches={matches} />;
      return <Paths paths={files ?? counts.map(({ file_path }) => file_path)} />;
    },
  },
};

function cardOf(tool: string): Card<ToolName> | undefined {
  return (CARDS as Partial<Record<string, Card<ToolName>>>)[tool];
}

export function summaryOf(tool: string, result: ToolResult): string | undefined {
  return result.success ? cardOf(tool)?.summary(result) : result.code;
}

export function ResultBody({ tool, result }: { tool: string; result: ToolResult }) {
  return (
    <>
      {result.success ? cardOf(tool)?.body?.(result) : <Refusal failure={result} />}
      {"diff" in result && result.diff !== undefined && <Diff diff={result.diff} />}
      {"left_out" in result && result.left_out && (
        <>
          <p class="note">You left out:</p>
          <Diff diff={result.left_out.diff} />
        </>
      )}
      {"skipped" in result && result.skipped && (
        <Coverage
          skipped={result.skipped}
          truncated={"truncated" in result && result.truncated === true}
        />
      )}
      {"new_errors" in result &&
        result.new_errors?.map(({ file_path, line, message }) => (
          <p class="bad">
            <Icon name="error" label="New error" />{" "}
            <PathLink path={file_path} line={line}>{`${file_path}:${line}`}</PathLink> {message}
          </p>
        ))}
      {result.warnings?.map((warning) => (
        <Warning text={warning} />
      ))}
      {"change_id" in result && result.change_id && (
        <UndoButtons change_id={result.change_id} isUndo={tool === "undo"} />
      )}
    </>
  );
}
