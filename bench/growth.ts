/** Each tool at a size and at ten times that, each time in a new process and workspace. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { dirname, join } from "node:path";
import { source } from "./files.js";
import { heading, median, milliseconds, row, timed } from "./measure.js";
import { Cordon } from "./programs.js";

const ROUNDS = 5;

interface Stage {
  cordon: Cordon;
  size: number;
  url: string;
  put: (path: string, text: string) => void;
  command: (...words: string[]) => void;
}

/** What grows, its usual size, how to lay it out, and the works that are timed on it in turn. */
type Case = [
  what: string,
  usual: number,
  lay: (stage: Stage) => unknown,
  works: Record<string, (stage: Stage, round: number) => unknown>,
];

const count = (length: number) => Array.from({ length }, (_, index) => index);
const step = (round: number, name = "mark") => ({
  old_string: `${name} ${round};`,
  new_string: `${name} ${round + 1};`,
});
const marks = (bytes: number) =>
  count(1000)
    .map((index) => `mark ${index} 0;\n${source(bytes / 1000)}`)
    .join("");
const repeat = async (times: number, act: (index: number) => Promise<unknown>) => {
  for (const index of count(times)) await act(index);
};
const file_path = "a.txt";

const layMarks = (put: Stage["put"], kilobytes: number) =>
  [file_path, "b.txt"].forEach((path) => put(path, marks(1000 * kilobytes)));
const editing = (editsIn: (stage: Stage) => number): Case[3] => ({
  multiedit: (stage, round) =>
    stage.cordon.ok("multiedit", {
      file_path,
      edits: count(editsIn(stage)).map((index) => step(round, `mark ${index}`)),
    }),
  patch(stage, round) {
    const hunks = count(editsIn(stage)).map((index) => `@@\n-mark ${index} ${round};\n+mark ${index} ${round + 1};\n`);
    return stage.cordon.ok("patch", {
      patch: `*** Begin Patch\n*** Update File: b.txt\n${hunks.join("")}*** End Patch`,
    });
  },
});

const CASES: Case[] = [
  [
    "KB in a file",
    900,
    ({ put, size }) => put(file_path, `mark 0;\nloose 0;\n${source(size * 1000)}`),
    {
      read: ({ cordon }) => cordon.ok("read", { file_path }),
      edit: ({ cordon }, round) => cordon.ok("edit", { file_path, ...step(round) }),
      "loose edit": ({ cordon }, round) =>
        cordon.ok("edit", { file_path, ...step(round, "loose"), old_string: `loose\u00a0${round};`, loose: true }),
      "edit that misses": async ({ cordon }) =>
        assert.ok(
          !(await cordon.call("edit", { file_path, old_string: "static int handle_7(struct devise", new_string: "" }))
            .success,
        ),
      undo: ({ cordon }) => cordon.ok("undo", {}),
      write: ({ cordon, size }, round) =>
        cordon.ok("write", { file_path: `${round}.txt`, content: source(size * 1000) }),
      delete: ({ cordon }, round) => cordon.ok("delete", { file_path: `${round}.txt` }),
    },
  ],
  ["edits to 400 KB", 100, ({ put }) => layMarks(put, 400), editing(({ size }) => size)],
  ["KB under 100 edits", 400, ({ put, size }) => layMarks(put, size), editing(() => 100)],
  [
    "files in a tree",
    1000,
    ({ put, size }) =>
      count(size).forEach((index) =>
        put(`0/${index >> 4}/${index}.c`, `${index % 20 ? "" : "// mark 0;\n"}${source(1000)}`),
      ),
    {
      ls: ({ cordon }) => cordon.ok("ls", { depth: 3 }),
      glob: ({ cordon }) => cordon.ok("glob", { pattern: "7*.c" }),
      grep: ({ cordon }) => cordon.ok("grep", { pattern: "handle_3", output: "count" }),
      replace: ({ cordon, size }, round) => cordon.ok("replace", { ...step(round), expected_replacements: size / 20 }),
      index: ({ cordon }) => cordon.ok("index", { clear: true }),
      symbols: ({ cordon }) => cordon.ok("symbols", { query: "handle_3" }),
      move: ({ cordon }, round) => cordon.ok("move", { from: `${round}`, to: `${round + 1}` }),
    },
  ],
  [
    "KB in a source file",
    45,
    ({ put, size }) => put("a.c", source(size * 1000)),
    {
      outline: ({ cordon }) => cordon.ok("outline", { path: "a.c" }),
      symbol: ({ cordon }) => cordon.ok("symbol", { ids: ["a.c::handle_3#function"] }),
    },
  ],
  [
    "KB in a page",
    200,
    () => undefined,
    {
      fetch: ({ cordon, url, size }, round) => cordon.ok("fetch", { url: `${url}/${size}/${round}` }),
    },
  ],
  [
    "facts",
    100,
    ({ cordon, size }) =>
      repeat(size, (index) => cordon.ok("remember", { subject: `part ${index}`, relation: "is", object: "old" })),
    {
      remember: ({ cordon }, round) =>
        cordon.ok("remember", { subject: `part ${round}`, relation: "is", object: "new" }),
      recall: ({ cordon }) => cordon.ok("recall", { query: "part" }),
    },
  ],
  [
    "changes in the journal",
    1000,
    ({ cordon, size }) => repeat(size, (index) => cordon.ok("write", { file_path, content: `${index} mark 0;` })),
    {
      edit: ({ cordon }, round) => cordon.ok("edit", { file_path, ...step(round) }),
      undo: ({ cordon }) => cordon.ok("undo", {}),
      "cordon changes": ({ command }) => command("changes"),
    },
  ],
  [
    "records in the log",
    3000,
    ({ cordon, size }) => repeat(size, () => cordon.ok("ls", {})),
    {
      ls: ({ cordon }) => cordon.ok("ls", {}),
      "cordon audit verify": ({ command }) => command("audit", "verify"),
    },
  ],
];

export async function benchGrowth(scratch: string): Promise<void> {
  const pages = createServer(({ url = "" }, response) => {
    const page = "<p>Some <b>words</b> of a page, and a <a href=/x>link</a>.</p>\n".repeat(
      16 * Number(url.split("/")[1]),
    );
    response.writeHead(200, { "content-type": "text/html" }).end(page);
  }).listen(0, "127.0.0.1");
  await once(pages, "listening");
  const host = `127.0.0.1:${(pages.address() as AddressInfo).port}`;
  heading(["Size", "Time at that size, and how many times as long at ten times the size", "Peak memory at each"]);
  for (const one of CASES) {
    const [small, large] = [await measure(scratch, host, one, one[1]), await measure(scratch, host, one, 10 * one[1])];
    const growth = Object.keys(one[3]).map((work, index) => {
      const [before = NaN, after = NaN] = [small.times[index], large.times[index]];
      return `${work} ${milliseconds(before)}, ${(after / before).toFixed(1)}×`;
    });
    row([
      `${one[1]} ${one[0]}`,
      growth.join("; "),
      `${small.megabytes.toFixed(0)} MB, ${large.megabytes.toFixed(0)} MB`,
    ]);
  }
  pages.close();
}

async function measure(scratch: string, host: string, [, , lay, works]: Case, size: number) {
  const base = mkdtempSync(join(scratch, "growth-"));
  const [root, home] = [join(base, "project"), join(base, "state")];
  mkdirSync(root);
  const stage: Stage = {
    cordon: new Cordon(root, home, ["--allow", "memory", "--allow", `fetch:${host}`]),
    size,
    url: `http://${host}`,
    put(path, text) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), text);
    },
    command(...words) {
      execFileSync(process.execPath, ["dist/cordon.js", ...words, "--root", root], {
        env: { ...process.env, CORDON_HOME: home },
        stdio: "ignore",
      });
    },
  };
  await lay(stage);
  const times = [];
  for (const work of Object.values(works)) {
    const rounds: number[] = [];
    await repeat(ROUNDS, async (round) => rounds.push((await timed(() => work(stage, round))).time));
    times.push(median(rounds));
  }
  const megabytes = stage.cordon.megabytes();
  stage.cordon.stop();
  rmSync(base, { recursive: true, maxRetries: 3 });
  return { times, megabytes };
}
