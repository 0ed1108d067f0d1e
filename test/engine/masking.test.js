/** Masking in real configuration formats, and through seeded sequences of all tools. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { test } from "node:test";
import fc from "fast-check";
import { plant, shows } from "../../bench/credentials.ts";
import { TOOLS } from "../../extension/src/generated/names.ts";
import { CommandSpace, ON_LINUX } from "../support/sandbox.js";
import { Space } from "../support/space.js";

test("credentials are masked in every format, and each file is written back as it was", async (t) => {
  const { files, planted } = plant(7);
  const space = new Space(t, files);
  const agent = space.agent({ settings: { "limits.writesPerMinute": 1000 } });
  for (const [file_path, text] of Object.entries(files)) {
    const { content } = await agent.ok("read", { file_path });
    const shown = planted.filter(({ file, value }) => file === file_path && shows(content, value));
    assert.deepEqual(shown, []);
    await agent.ok("write", { file_path, content: `${content}\n` });
    assert.equal(space.text(file_path), `${text}\n`);
  }
});

test("the index follows a value into the env file, and does not open one that is a FIFO", async (t) => {
  const space = new Space(t, {
    ".env": "TOKEN=\n",
    "src/a.py": `def login(x="${VALUES.env}"): pass\n`,
  });
  execFileSync("mkfifo", [space.path(".env.local")]);
  const agent = space.agent();
  const outline = async () => JSON.stringify(await agent.ok("symbols", { query: "login" }));
  // Only a stamp that is older than a tick of the clock proves an index fresh.
  await new Promise((resolve) => setTimeout(resolve, 100));
  assert.ok(shows(await outline(), VALUES.env));
  space.put(".env", `TOKEN=${VALUES.env}\n`);
  assert.ok(!shows(await outline(), VALUES.env));
});

const madeUp = (name) => createHash("sha384").update(name).digest("base64").replace(/\W/g, "");
const VALUES = {
  env: madeUp("env").slice(0, 24),
  named: madeUp("named").slice(0, 24),
  token: madeUp("token").slice(0, 36),
  key: madeUp("key"),
  cell: madeUp("cell").slice(0, 24),
  denied: madeUp("denied"),
  weak: "Tq4321zz",
};
const FILES = {
  ".cordonignore": "plans/\n",
  "plans/a.py": `def login(x="${VALUES.denied}"): pass\n`,
  "web/.env": `# was ${VALUES.denied}\nDB_PASSWORD=${VALUES.env}\n`,
  "web/log/a.py": `def login(x="${VALUES.env}"): pass\n\n\nend = 1\n`,
  "a.py": `def login(password="${VALUES.named}"): pass\n\n\nend = "${VALUES.named}"\n\n\nx = "ghp_${VALUES.token}"\n`,
  "b.yml": `- name: DB_PASSWORD\n  value: ${VALUES.weak}\n\n\n-----BEGIN PRIVATE KEY-----\n\n\n${VALUES.key}\n\n\nend\n`,
  "n.ipynb": JSON.stringify({
    cells: [
      { cell_type: "code", source: [`password = "${VALUES.cell}"\n`, "end = 1"] },
      { cell_type: "code", source: `def login():\n\treturn "ghp_${VALUES.token}"` },
    ],
  }),
};
const TEXTS = ["a.py", "b.yml", "web/log/a.py", "n.ipynb"];
const PATHS = [...TEXTS, ...TEXTS, "c.py", "web/c.py", "log/a.py", "web/.env", "plans/a.py"];
const FOLDERS = ["web", "web/log", "log"];
const MARKS = ["password", "PASSWORD", "BEGIN", "value", "end", "def", '"'];
const FILLERS = ["", "x", "\n", "%PDF-1.4 ", "BEGIN", "token: "];
const REPO = "octo/demo";

/** For each tool, arguments from what an agent has seen. `pick` chooses one of a list. */
const CALLS = {
  read: ({ pick, repo }) => ({
    file_path: pick(PATHS),
    start_line: pick([1, 2, 4, 8]),
    encoding: pick([undefined, undefined, "utf-16le"]),
    repo,
  }),
  write: ({ path, lines, pick }) => ({
    file_path: pick([path, path, "c.py"]),
    content: lines.toSpliced(pick([...lines.keys()]), 1).join("\n"),
  }),
  edit: ({ path, edit }) => ({ file_path: path, ...edit() }),
  multiedit: ({ path, edit }) => ({ file_path: path, edits: [edit(), edit()] }),
  notebook: ({ pick, lines }) => ({
    file_path: "n.ipynb",
    action: pick(["replace", "insert", "delete"]),
    cell: pick([1, 2]),
    source: pick(lines),
  }),
  patch: ({ path, lines, pick }) => {
    const move = pick(["", `*** Move to: ${pick(PATHS)}\n`]);
    return {
      patch: `*** Begin Patch\n*** Update File: ${path}\n${move}@@\n-${pick(lines)}\n+x\n*** End Patch`,
    };
  },
  replace: ({ pick }) => ({
    old_string: pick(MARKS),
    new_string: pick(FILLERS),
    expected_replacements: pick([undefined, 1, 2]),
  }),
  move: ({ path, pick }) =>
    pick([
      { from: path, to: pick(PATHS) },
      { from: pick(FOLDERS), to: pick(FOLDERS) },
    ]),
  delete: ({ path }) => ({ file_path: path }),
  run: ({ path, pick }) => ({ command: pick([`cat ${path}`, "cat web/.env plans/a.py", "ls -R"]) }),
  changes: () => ({ diff: true }),
  undo: ({ pick, changes }) => ({ [pick(["change_id", "since"])]: pick([undefined, ...changes]) }),
  env: ({ pick }) => ({
    file_path: "web/.env",
    set: pick([undefined, { PORT: "1" }, { DB_PASSWORD: "x" }]),
  }),
  ls: () => ({ depth: 3, show_hidden: true }),
  glob: ({ repo }) => ({ pattern: "**", repo }),
  grep: ({ pick, repo }) => ({
    pattern: pick(["", "login", "[A-Z]{2}"]),
    include_ignored: true,
    repo,
  }),
  index: ({ repo }) => ({ repo }),
  outline: ({ path, repo }) => ({ path, repo }),
  symbols: ({ repo }) => ({ query: "login", repo }),
  symbol: ({ path, repo }) => ({ ids: [`${path}::login#function`], repo }),
  references: ({ path }) => ({ id: `${path}::login#function` }),
  rename: ({ path }) => ({ id: `${path}::login#function`, new_name: "x" }),
  fetch: ({ url, lines, pick }) => ({ url: `${url}/page?q=${encodeURIComponent(pick(lines))}` }),
  research: ({ url, lines, pick }) => ({ question: pick(lines), urls: [`${url}/page`] }),
  remember: ({ lines, pick }) => ({ subject: "login", relation: "has", object: pick(lines) }),
  recall: () => ({ query: "login" }),
};
/** These need several steps to do harm, so they come more often. */
const FREQUENT = ["edit", "edit", "edit", "edit", "undo", "undo", "undo", "move", "move"];

/** Plays the turns, and gives all that the agent was shown or sent out. */
async function play(space, turns, succeeded) {
  const archive = execFileSync("tar", ["-cz", "-C", space.base, "project"]);
  const { url, host, asked } = await space.serve({
    "/repos/": (response) => response.end(archive),
    "/page": "<p>Word</p>",
  });
  const grants = [
    "write",
    "write-after-web",
    "env",
    "run",
    "memory",
    `fetch:${host}`,
    `github:${REPO}`,
  ];
  const agent = space.agent({
    grants,
    settings: { "github.apiUrl": url, "limits.callsPerMinute": 1e6 },
  });
  const results = [await agent.ok("index", { repo: REPO })];
  const changes = [];
  for (const { tool, choices } of turns) {
    const left = [...choices];
    const pick = (list) => list[(left.pop() ?? 0) % list.length];
    const path = pick(PATHS);
    const read = await agent.call("read", { file_path: path });
    const lines = read.content?.split("\n").filter(Boolean) ?? [];
    if (lines.length === 0) lines.push("end");
    const placeholders = read.content?.match(/⟦.*?⟧/g) ?? [];
    const edit = () => ({
      old_string: pick([...placeholders, ...placeholders, ...MARKS]),
      new_string: pick(FILLERS),
    });
    const seen = { pick, path, lines, edit, changes, url, repo: pick([undefined, REPO]) };
    const result = await agent.call(tool, CALLS[tool](seen));
    if (result.change_id) changes.push(result.change_id);
    if (result.success) succeeded.add(tool);
    results.push(read, result);
  }
  for (const repo of [undefined, REPO]) results.push(await agent.ok("grep", { pattern: "", repo }));
  return JSON.stringify([results, asked]);
}

test("no sequence of tools shows a planted value", ON_LINUX, async () => {
  const names = TOOLS.map(({ name }) => name);
  const turn = fc.record({
    tool: fc.constantFrom(...names, ...FREQUENT, ...FREQUENT),
    choices: fc.array(fc.nat(999), { minLength: 6, maxLength: 6 }),
  });
  const succeeded = new Set();
  const property = fc.asyncProperty(
    fc.noBias(fc.array(turn, { minLength: 40, maxLength: 40 })),
    async (turns) => {
      const space = new CommandSpace(undefined, FILES);
      try {
        const shown = await play(space, turns, succeeded);
        const leaked = Object.keys(VALUES).filter((name) => shows(shown, VALUES[name]));
        assert.deepEqual(leaked, []);
        assert.ok(fs.existsSync(space.path("web/.env")));
      } finally {
        space.remove();
      }
    },
  );
  await fc.assert(property, {
    seed: 7,
    numRuns: Number(process.env.RUNS ?? 25),
    endOnFailure: true,
  });
  // `rename` needs an editor, and `research` a model, which only an editor or an MCP client lends.
  assert.deepEqual(
    names.filter((name) => !succeeded.has(name)),
    ["rename", "research"],
  );
});
