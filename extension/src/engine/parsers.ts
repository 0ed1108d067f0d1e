/**
 * Tree-sitter for the core. The queries are the core's, and so is all that is made of their
 * captures.
 */

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Edit, Language, type Node, Parser, type Point, Query, type Tree } from "web-tree-sitter";

/** Recovering from errors can take very long on text that is not in the language at all. */
const PATIENCE_MS = 5000;
const MOST_ERRORS = 1000;

export class Parsers {
  private readonly parser = new Parser();
  private readonly languages = new Map<string, Language>();
  private readonly queries = new Map<string, Query>();
  /** An agent edits one file again and again, and only what has changed since is parsed anew. */
  private last: { grammar: string; text: string; tree: Tree } | undefined;

  private constructor(private readonly folder: string) {}

  static async load(folder: string): Promise<Parsers> {
    await Parser.init({ wasmBinary: readFileSync(join(folder, "web-tree-sitter.wasm")) });
    return new Parsers(folder);
  }

  /** Gives, for each match, its number of captures and then each one's name, start and end. */
  captures(
    grammar: string,
    source: string,
    names: string[],
    text: string,
  ): Uint32Array | undefined {
    const tree = this.parse(grammar, text);
    if (!tree) return undefined;
    const key = `${grammar} ${source}`;
    const query = this.queries.get(key) ?? new Query(tree.language, source);
    this.queries.set(key, query);
    const numbers: number[] = [];
    for (const match of query.matches(tree.rootNode)) {
      const captures = match.captures.filter(({ name }) => names.includes(name));
      numbers.push(captures.length);
      for (const { name, node } of captures)
        numbers.push(names.indexOf(name), node.startIndex, node.endIndex);
    }
    tree.delete();
    return Uint32Array.from(numbers);
  }

  syntaxErrors(grammar: string, text: string): Uint32Array | undefined {
    const earlier = this.last?.grammar === grammar ? this.last : undefined;
    earlier?.tree.edit(difference(earlier.text, text));
    let tree = this.parse(grammar, text, earlier?.tree);
    // Errors are counted against those of another text, and their recovery must not depend on what
    // came before.
    if (earlier && tree?.rootNode.hasError) {
      tree.delete();
      tree = this.parse(grammar, text);
    }
    this.last?.tree.delete();
    this.last = tree ? { grammar, text, tree } : undefined;
    if (!tree) return undefined;
    return Uint32Array.from(errorsIn(tree.rootNode));
  }

  private parse(grammar: string, text: string, earlier?: Tree): Tree | undefined {
    const language = this.languageOf(grammar);
    const deadline = performance.now() + PATIENCE_MS;
    const isLate = () => performance.now() > deadline;
    this.parser.setLanguage(language);
    return this.parser.parse(text, earlier, { progressCallback: isLate }) ?? undefined;
  }

  private languageOf(grammar: string): Language {
    const loaded = this.languages.get(grammar);
    if (loaded) return loaded;
    const bytes = readFileSync(join(this.folder, `${grammar}.wasm`));
    const language = Language.loadSync(new WebAssembly.Module(bytes));
    this.languages.set(grammar, language);
    return language;
  }
}

/** Gives the index at which each of the innermost errors starts. */
function errorsIn(root: Node): number[] {
  const found: number[] = [];
  const stack = root.hasError ? [root] : [];
  while (stack.length > 0 && found.length < MOST_ERRORS) {
    const node = stack.pop() ?? root;
    const faulty = node.children.filter((child) => child.hasError || child.isMissing);
    if (faulty.length === 0) found.push(node.startIndex);
    for (const child of faulty) stack.push(child);
  }
  return found;
}

/** Describes the change as one edit, between the start and the end that both texts share. */
function difference(old: string, text: string): Edit {
  const shortest = Math.min(old.length, text.length);
  let start = 0;
  while (start < shortest && old.charCodeAt(start) === text.charCodeAt(start)) start++;
  let sharedEnd = 0;
  while (
    sharedEnd < shortest - start &&
    old.charCodeAt(old.length - sharedEnd - 1) === text.charCodeAt(text.length - sharedEnd - 1)
  )
    sharedEnd++;
  const oldEndIndex = old.length - sharedEnd;
  const newEndIndex = text.length - sharedEnd;
  return new Edit({
    startIndex: start,
    oldEndIndex,
    newEndIndex,
    startPosition: pointAt(old, start),
    oldEndPosition: pointAt(old, oldEndIndex),
    newEndPosition: pointAt(text, newEndIndex),
  });
}

function pointAt(text: string, index: number): Point {
  let row = 0;
  let lineStart = 0;
  for (let at = text.indexOf("\n"); at >= 0 && at < index; at = text.indexOf("\n", at + 1)) {
    row++;
    lineStart = at + 1;
  }
  return { row, column: index - lineStart };
}
