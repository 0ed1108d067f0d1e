import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { HOSTS } from "../../extension/src/generated/names.ts";
import { COMMAND, Space } from "../support/space.js";

const THEIRS = `\uFEFF{\r\n\t// Mine.\r\n\t"mcpServers": { "db": { "command": "db", "env": { "URL": "pg://me:${crypto.randomUUID()}@db/x" } } },\r\n\t"servers": { "db": {} },\r\n\t"hooks": {\r\n\t\t"PreToolUse": [\r\n\t\t\t{ "hooks": [{ "command": "lint" }] }\r\n\t\t]\r\n\t}\r\n}\r\n`;
const files = (space) =>
  Object.entries(space.snapshot(space.root)).filter(([, entry]) => entry.startsWith("100"));

for (const [host, serverFile, hookFile, hookOf] of [
  [
    "claude",
    ".mcp.json",
    ".claude/settings.local.json",
    ({ PreToolUse }) => PreToolUse[0].hooks[0].command,
  ],
  [
    "vscode",
    ".vscode/mcp.json",
    ".github/hooks/cordon-vscode.json",
    ({ PreToolUse }) => PreToolUse[0].command,
  ],
  [
    "copilot",
    ".github/mcp.json",
    ".github/hooks/cordon-copilot.json",
    ({ preToolUse }) => preToolUse[0].bash,
  ],
  [
    "gemini",
    ".gemini/settings.json",
    ".gemini/settings.json",
    ({ BeforeTool }) => BeforeTool[0].hooks[0].command,
  ],
]) {
  test(`the entries for ${host} run as written, from anywhere, and go without a trace`, (t) => {
    const space = new Space(t, { "a.txt": "one\n", "../docs/b.txt": "" });
    const before = files(space);
    const awkward = join(space.base, "it's $(here) `x`");
    renameSync(space.root, awkward);
    space.root = awkward;
    assert.equal(
      space.cli(["setup", host, "--set", 'deny=["a.txt"]', "--allow", "read:../docs"]).status,
      0,
    );
    for (const { rule } of JSON.parse(space.cli(["check", "--json", serverFile, hookFile]).stdout)
      .paths)
      assert.equal(rule.tier, "protected");
    const input = JSON.stringify({
      cwd: space.root,
      tool_name: "read_file",
      tool_input: { path: "a.txt" },
    });
    const hook = hookOf(JSON.parse(space.text(hookFile)).hooks);
    const options = { cwd: space.base, env: { HOME: space.base }, encoding: "utf8" };
    assert.match(spawnSync("sh", ["-c", hook], { ...options, input }).stdout, /"deny"/);
    assert.equal(space.audit().at(-1).event, "hook");
    assert.equal(spawnSync("sh", ["-c", hook.replace("cordon.js", "gone.js")], options).status, 2);

    const { servers, mcpServers = servers } = JSON.parse(space.text(serverFile));
    const { command, args, env } = mcpServers.cordon;
    const call = JSON.stringify({
      jsonrpc: "2.0",
      id: 1,
      method: "tools/call",
      params: { name: "read", arguments: { path: "a.txt" } },
    });
    assert.match(spawnSync(command, args, { ...options, env, input: call }).stdout, /\(denied\)/);
    assert.equal(space.audit().at(-1).outcome, "denied");

    space.cli(["setup", host, "--remove"]);
    assert.deepEqual(files(space), before);
  });

  test(`setting up ${host} keeps what was there, shows no credential, and adds nothing twice`, (t) => {
    const space = new Space(t, {
      [serverFile]: THEIRS,
      [hookFile]: THEIRS.replace("{", '{ "version": 1,'),
    });
    const before = files(space);
    const shown = space.cli(["setup", host, "--dry-run"]).stdout;
    assert.deepEqual(
      [/^\+.*hook --host/m.test(shown), /pg:\/\/me:\w/.test(shown), files(space)],
      [true, false, before],
    );
    space.cli(["setup", host, "--allow", "write"]);
    assert.ok(space.cli(["setup", host]).stdout.includes("write"));
    assert.equal(
      space.text(hookFile).split(`--host ${host}`).length - 1,
      host === "copilot" ? 2 : 1,
    );
    assert.doesNotMatch(space.text(serverFile), /[^\r]\n/);
    assert.match(space.cli(["setup", host]).stdout, /already set up/);
    space.cli(["setup", host, "--remove"]);
    assert.deepEqual(files(space), before);
    assert.match(space.cli(["setup", host, "--remove"]).stdout, /not set up/);
  });
}

test("removing leaves every file and folder as it was, whatever was set up in between", (t) => {
  const space = new Space(t, {
    ".codex/config.toml":
      "# Mine\r\n[features]\r\nshell_tool = true\r\n[mcp_servers.db]\r\ncommand = 'db'",
    ".geminiignore": "\ufeffprivate/",
    ".mcp.json": "{}",
    "opencode.json": '{"mcp":{}}',
  });
  mkdirSync(space.path(".vscode"));
  const before = space.snapshot(space.root);
  for (const options of [[], ["--strict"], ["--remove"]]) {
    for (const host of HOSTS) assert.equal(space.cli(["setup", host, ...options]).status, 0);
  }
  assert.deepEqual(space.snapshot(space.root), before);
});

test("what the user adds to a set-up stays through another and its removal, also without a journal", (t) => {
  const space = new Space(t);
  const added = {
    claude: [
      ".claude/settings.local.json",
      '"deny": [',
      '"deny": ["Bash(rm:*)",',
      /^{"permissions":{"deny":\["Bash\(rm:\*\)"\]}}$/,
    ],
    codex: [
      ".codex/config.toml",
      "[features]",
      "[features]\napps = false",
      /^\[features\]apps=false$/,
    ],
    gemini: [".geminiignore", /$/, "mine/\n", /^mine\/$/],
  };
  for (const [host, [file, place, text, left]] of Object.entries(added)) {
    space.cli(["setup", host, "--strict"]);
    space.put(file, space.text(file).replace(place, text));
    space.cli(["setup", host]);
    assert.doesNotMatch(space.text(file), /"Bash"|shell_tool|^\*$/m);
    rmSync(space.home, { recursive: true });
    space.cli(["setup", host, "--remove"]);
    assert.match(space.text(file).replace(/\s/g, ""), left);
  }
  assert.equal(Object.keys(space.snapshot(space.root)).length, 5);
});

test("a rule or a comment that the user has put among Cordon's stays", (t) => {
  const space = new Space(t);
  const added = {
    claude: [".claude/settings.local.json", '"Bash",', '"WebFetch", "Read(mine)",'],
    codex: [".codex/config.toml", "[features]", "# Mine\n"],
  };
  for (const [host, [file, place, text]] of Object.entries(added)) {
    space.cli(["setup", host, "--strict"]);
    space.put(file, space.text(file).replace(place, text + place));
    space.cli(["setup", host, "--strict"]);
    space.cli(["setup", host, "--remove"]);
    assert.doesNotMatch(space.text(file), /cordon|Bash|shell_tool/);
    for (const word of text.match(/\w+/g)) assert.ok(space.text(file).includes(word), word);
  }
});

test("a TOML table in braces, which cannot take a switch, is named as the cause", (t) => {
  const space = new Space(t, { ".codex/config.toml": "features = { a = true }\n" });
  assert.match(
    space.cli(["setup", "codex", "--strict"]).stderr,
    /in braces, and not a \[features]/,
  );
});

test("the agent's own rules name what is hidden, and change nothing for Cordon", (t) => {
  const space = new Space(t, {
    ".env": "A=1\n",
    "a/.cordonignore": "private/\n",
    "a/private/b": "",
    "secrets.json": "",
    "a.js": "",
  });
  space.cli(["setup", "claude"]);
  const { deny } = JSON.parse(space.text(".claude/settings.local.json")).permissions;
  for (const line of [".env", "*.pem", "/a/private", "/secrets.json"])
    assert.ok(deny.includes(`Read(${line})`), line);
  space.put(".geminiignore", "mine\n");
  space.cli(["setup", "gemini", "--strict"]);
  const { paths } = JSON.parse(space.cli(["check", "--json", "a.js", ".env", "mine"]).stdout);
  assert.deepEqual(
    paths.map(({ rule }) => rule?.tier),
    [undefined, "secret", "denied"],
  );
});

for (const [text, cause] of [
  ["{ oops", /not valid JSON/],
  ["[]", /not a JSON object/],
  ['{ "hooks": [] }', /"hooks"/],
]) {
  test(`a configuration of ${text} is named, and no file is changed`, (t) => {
    const space = new Space(t, { ".claude/settings.local.json": text });
    const before = files(space);
    const { status, stderr } = space.cli(["setup", "claude"]);
    assert.deepEqual([status, files(space)], [1, before]);
    assert.match(stderr, cause);
  });
}

test("an undo that takes the set-up back says so, and no other does", (t) => {
  const space = new Space(t);
  const write = JSON.stringify({ tool: "write", args: { file_path: "a.txt", content: "a" } });
  space.cli(["setup", "claude"]);
  space.cli(["call", "--allow", "write"], write);
  assert.doesNotMatch(space.cli(["undo"]).stdout, /unguarded/);
  assert.match(space.cli(["undo"]).stdout, /took back a `cordon setup`.*unguarded/);
});

test("the entries outlast an upgrade of Homebrew's Node", (t) => {
  const space = new Space(t);
  const pretend = 'data:text/javascript,process.execPath = "/brew/Cellar/node@22/22.1.0/bin/node"';
  spawnSync(process.execPath, ["--import", pretend, COMMAND, "setup", "claude"], {
    cwd: space.root,
    env: space.env,
  });
  assert.equal(
    JSON.parse(space.text(".mcp.json")).mcpServers.cordon.command,
    "/brew/opt/node@22/bin/node",
  );
});
