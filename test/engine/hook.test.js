import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { linkSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { COMMAND, Space } from "../support/space.js";

const FILES = {
  ".env": "A=1",
  ".cordonignore": "data/\n",
  ".cordonreadonly": "vendor/\n",
  "data/a.csv": "",
  "src/a.js": "",
  "vendor/lib/locked.js": "",
  "@data/a.ts": "",
};
const space = new Space(undefined, {
  ...FILES,
  "../outside/plain.txt": "",
  "../outside/deep/x": "",
  "twin.txt": "",
});
after(() => space.remove());
symlinkSync("../outside/deep", space.path("out"));
symlinkSync(".env", space.path("alias"));
symlinkSync("../data/a.csv", space.path("src/table"));
symlinkSync("project", join(space.base, "back"));
linkSync(space.path("twin.txt"), space.path("../twin.txt"));
const engine = space.engine();

const DECISIONS = {
  claude: (reply) => reply.hookSpecificOutput.permissionDecision,
  vscode: (reply) => reply.hookSpecificOutput.permissionDecision,
  copilot: (reply) => reply.permissionDecision,
  gemini: (reply) => reply.decision,
  codex: (reply) => reply.hookSpecificOutput.permissionDecision,
  opencode: (reply) => reply.decision,
};
const event = (tool_name, tool_input, cwd = space.root) =>
  JSON.stringify({ cwd, tool_name, tool_input });
const patch = (line) => `*** Begin Patch\r\n*** Update File: src/a.js\r\n${line}\r\n*** End Patch`;

for (const [host, tool, input, expected] of [
  ["claude", "Read", { file_path: space.path(".env") }, "deny"],
  ["claude", "Read", { file_path: "src/../.ENV" }, "deny"],
  ["claude", "Read", { file_path: "alias" }, "deny"],
  ["claude", "Read", { file_path: "src/table" }, "deny"],
  ["claude", "Read", { file_path: "../back/data/a.csv" }, "deny"],
  ["claude", "Read", { file_path: "out/x" }, "deny"],
  ["claude", "Read", { file_path: "out/../../project/data/a.csv" }, "deny"],
  ["claude", "Read", { file_path: "~/.ssh/id_ed25519" }, "deny"],
  ["claude", "Read", { file_path: "~/project/data/a.csv" }, "deny"],
  ["claude", "Write", { file_path: join(space.home, "settings.json") }, "deny"],
  ["claude", "Write", { file_path: "out/new/file" }, "deny"],
  ["claude", "Edit", { file_path: ".git/config" }, "deny"],
  ["claude", "Edit", { file_path: ".cordonignore" }, "deny"],
  ["claude", "NotebookEdit", { notebook_path: "vendor/a.ipynb" }, "deny"],
  ["claude", "Grep", { pattern: "x", path: "data" }, "deny"],
  ["claude", "Grep", { pattern: "x", glob: "**/*.pem" }, "deny"],
  ["claude", "Grep", { pattern: "x", glob: "*.{ts,{md,pem}}" }, "deny"],
  ["claude", "Grep", { pattern: "x", glob: "*.ts, .env" }, "deny"],
  ["claude", "Grep", { pattern: "x", glob: "data/**/*.csv" }, "deny"],
  ["claude", "Grep", { pattern: "x", glob: "**/*data*/*.ts" }],
  ["claude", "Grep", { pattern: "x", glob: "!*.pem" }],
  ["claude", "Write", { file_path: "CLAUDE.md" }, "ask"],
  ["claude", "Write", { file_path: "twin.txt" }, "ask"],
  ["claude", "Read", { file_path: "CLAUDE.md" }],
  ["claude", "Read", { file_path: "vendor/a.js" }],
  ["claude", "Read", { file_path: ".env.example" }],
  ["claude", "Read", { file_path: "src/a.js/below" }],
  ["claude", "Write", { file_path: "src/../new/b.js", content: ".env" }],
  ["claude", "Write", { file_path: "../outside/plain.txt" }],
  ["claude", "Grep", { pattern: ".env", path: ".", glob: "*.{js,ts}" }],
  ["claude", "Bash", { command: "cat .env" }],
  ["claude", "mcp__cordon__write", { file_path: "CLAUDE.md" }],
  ["vscode", "read_file", { filePath: pathToFileURL(space.path(".env")).href }, "deny"],
  ["vscode", "list_dir", { path: "data/" }, "deny"],
  ["vscode", "create_directory", { dirPath: "vendor/new" }, "deny"],
  [
    "vscode",
    "multi_replace_string_in_file",
    { replacements: [{ filePath: "AGENTS.md" }, { filePath: ".env" }] },
    "deny",
  ],
  ["vscode", "apply_patch", { input: patch(" *** Move to: vendor/a.js ") }, "deny"],
  ["vscode", "apply_patch", { input: patch("*** Add File: .vscode/tasks.json") }, "ask"],
  ["vscode", "apply_patch", { input: patch("+*** Add File: .env") }],
  ["vscode", "cordon_write", { path: "AGENTS.md" }],
  ["copilot", "view", JSON.stringify({ path: ".env" }), "deny"],
  ["copilot", "apply_patch", patch("*** Delete File: .env"), "deny"],
  ["copilot", "Edit", { file_path: ".mcp.json" }, "ask"],
  ["copilot", "str_replace_editor", { command: "view", path: "vendor/a.js" }],
  ["gemini", "list_directory", { dir_path: "data" }, "deny"],
  ["gemini", "read_many_files", { include: ["src/**", ".env"] }, "deny"],
  ["gemini", "write_file", { file_path: "GEMINI.md" }, "deny"],
  ["gemini", "replace", { file_path: "src/a.js" }],
  ["gemini", "replace", { file_path: "lib/locked.js" }, "deny"],
  ["gemini", "write_file", { file_path: "locked.js" }],
  ["gemini", "read_file", { file_path: "@.env" }, "deny"],
  ["gemini", "read_file", { file_path: "@/data/a.csv" }, "deny"],
  ["gemini", "read_file", { file_path: "%64ata/a.csv" }, "deny"],
  ["gemini", "read_file", { file_path: "@data/a.ts" }],
  ["claude", "Grep", { pattern: "x", glob: ".env *.js" }, "deny"],
  ["claude", "Glob", { pattern: "data/*" }, "deny"],
  ["claude", "Glob", { pattern: "**/data/**/*.csv" }, "deny"],
  ["claude", "Glob", { pattern: "**/*.{js,pem}" }],
  ["claude", "Read", { file_path: "a://../.env" }, "deny"],
  [
    "vscode",
    "fetch_webpage",
    { urls: ["https://a.example/.env", `${pathToFileURL(space.path(".env"))}#x`] },
    "deny",
  ],
  ["vscode", "fetch_webpage", { urls: ["https://a.example/.env"] }],
  ["vscode", "memory", { command: "create", path: "/memories/secret.txt" }],
  ["vscode", "read_file", { filePath: "vscode-chat-response-resource://a/.env" }],
  ["vscode", "read_file", { filePath: `vscode-remote://wsl+a${space.path(".env")}` }, "deny"],
  ["codex", "apply_patch", { command: patch("*** Add File: AGENTS.md") }, "deny"],
  ["opencode", "apply_patch", { patchText: patch("*** Delete File: vendor/a.js") }, "deny"],
  ["opencode", "task", { prompt: "See @data/a.csv, please" }, "deny"],
  ["opencode", "task", { prompt: "See @src/a.js, and mail me@a.key" }],
]) {
  test(`${host}'s ${tool} of ${JSON.stringify(input).replace(space.base, "")}: ${expected ?? "no decision"}`, async () => {
    const { result } = await engine.order("hook", {
      host,
      text: event(tool, input),
      user_folder: space.base,
    });
    assert.equal(
      result.reply === "" ? undefined : DECISIONS[host](JSON.parse(result.reply)),
      expected,
    );
  });
}

test("--strict denies each file and shell tool and names Cordon's, a pause each file tool, and the rest stay", async (t) => {
  const { root } = new Space(t);
  const own = new Space(t).engine({ roots: [{ path: root }] });
  const reply = async ([tool, input], strict) => {
    const args = { host: "claude", text: event(tool, input, root), user_folder: root, strict };
    return (await own.order("hook", args)).result.reply;
  };
  const files = [
    ["Read", { file_path: "a" }],
    ["Glob", { pattern: "*" }],
    ["semantic_search", { query: "a" }],
    ["NewTool", { path: "a" }],
    ["EnterWorktree", {}],
  ];
  const shells = [
    ["Bash", { command: "ls" }],
    ["PowerShell", {}],
    ["run_in_terminal", {}],
    ["Monitor", { command: "ls" }],
  ];
  const others = [
    ["TodoWrite", {}],
    ["WebFetch", { url: "https://a.example" }],
    ["task", { command: "a" }],
    ["mcp__cordon__run", { command: "ls" }],
  ];
  for (const call of files) assert.match(await reply(call, true), /"deny".*`read`.*`cordon`/);
  for (const call of shells) assert.match(await reply(call, true), /"deny".*`run`/);
  for (const call of others) assert.equal(await reply(call, true), "");
  await own.order("pause", { is_paused: true });
  for (const call of files) assert.match(await reply(call, false), /"deny".*paused/);
  for (const call of others) assert.equal(await reply(call, false), "");
});

test("the command finds the project above the host's folder, and audits a refusal there", (t) => {
  const project = new Space(t, FILES);
  const hook = (input) => project.cli(["hook", "--host", "Copilot"], `\uFEFF${input}\r\n`);
  const denied = hook(
    JSON.stringify({
      cwd: project.path("src"),
      toolName: "view",
      toolArgs: '{"path": "../data/a.csv"}',
    }),
  );
  assert.match(JSON.parse(denied.stdout).permissionDecisionReason, /\.cordonignore:1/);
  const passed = hook(event("view", { path: "a.js" }, project.path("src")));
  assert.deepEqual([denied.status, passed.status, passed.stdout], [0, 0, ""]);
  const records = project
    .audit()
    .map(({ session, tool, args, outcome }) => [session, tool, args.path, outcome]);
  assert.deepEqual(records, [["hook-copilot", "view", "data/a.csv", "denied"]]);
});

test("the hook's own failure blocks the call", (t) => {
  const project = new Space(t, FILES);
  const harmless = event("Read", { file_path: "src/a.js" }, project.root);
  const blocks = (args, input, cause) => {
    const { status, stdout, stderr } = project.cli(["hook", ...args], input);
    assert.deepEqual([status, stdout], [2, ""]);
    assert.match(stderr, cause);
  };
  blocks(["--host", "claude"], "{oops", /not JSON/);
  blocks(["--host", "claude"], "", /not JSON/);
  blocks(["--host", "claude"], "null", /no tool_name/);
  blocks(["--host", "other"], harmless, /not a host/);
  blocks([], harmless, /--host/);
  writeFileSync(join(project.home, "settings.json"), "{");
  blocks(["--host", "claude"], harmless, /settings\.json/);
});

test("it starts no worker, and loads no SDK", () => {
  const denying = [
    "--experimental-permission",
    "--allow-fs-read=*",
    "--allow-fs-write=*",
    "--no-warnings",
  ];
  const flags = process.allowedNodeEnvironmentFlags.has("--permission")
    ? denying.with(0, "--permission")
    : denying;
  const options = {
    env: { ...space.env, NODE_DEBUG: "module" },
    input: event("Read", { file_path: ".env" }),
    encoding: "utf8",
  };
  const { stdout, stderr } = spawnSync(
    process.execPath,
    [...flags, COMMAND, "hook", "--host", "gemini"],
    options,
  );
  assert.equal(JSON.parse(stdout).decision, "deny");
  assert.deepEqual(
    [/dist\/main\.js/.test(stderr), /dist\/(stdio|http)\.js/.test(stderr)],
    [true, false],
  );
});

test("a project's rules hold in its submodule", (t) => {
  const space = new Space(t, { ".git/HEAD": "", ".aiignore": "private/\n", "sub/.git": "" });
  const input = event("Read", { file_path: "private/a" }, space.path("sub"));
  assert.match(space.cli(["hook", "--host", "claude"], input).stdout, /"deny"/);
});
