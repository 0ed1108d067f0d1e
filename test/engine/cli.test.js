import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { COMMAND, Space } from "../support/space.js";

const READ = JSON.stringify({ tool: "read", args: { file_path: "a.txt" } });
const results = ({ stdout }) =>
  stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

test("lines with a BOM, CRLF or nothing on them are served in order", (t) => {
  const done = new Space(t, { "a.txt": "one\n" }).cli(["call"], `\uFEFF${READ}\r\n\r\n  \n${READ}`);
  assert.deepEqual(
    [done.status, ...results(done).map((result) => result.content)],
    [0, "one\n", "one\n"],
  );
});

test("a malformed or oversized line gets an error, and the next is served", (t) => {
  const input = `{oops\n"${"x".repeat(500_000)}"\n${READ}\n`;
  const done = new Space(t, { "a.txt": "one\n" }).cli(
    ["call", "--set", "limits.maxRequestBytes=1000"],
    input,
  );
  assert.deepEqual(
    [done.status, ...results(done).map((result) => result.code)],
    [1, "invalid_arguments", "too_large", undefined],
  );
});

test("--format text prints what a model is shown", (t) => {
  assert.match(
    new Space(t, { "a.txt": "one\n" }).cli(["call", "--format", "text"], READ).stdout,
    /^1\tone$/m,
  );
});

test("each command has its own help, and the examples are right usage", (t) => {
  const space = new Space(t);
  const commands = space.cli(["--help"]).stdout.match(/(?<=^ {2})(?!cordon|echo)[a-z]+/gm);
  assert.equal(commands.length, 15);
  for (const command of commands) {
    const [, example] = /^Examples:\n {2}(.*)/m.exec(space.cli([command, "--help"]).stdout);
    const env = { ...space.env, HOME: space.base };
    const shell = `cordon() { "${process.execPath}" "${COMMAND}" "$@"; }; ${example}`;
    assert.ok(
      example.includes(`cordon ${command}`) &&
        spawnSync("sh", ["-c", shell], { cwd: space.root, env }).status < 2,
      example,
    );
  }
});

test("a terminal gets a table and colours, unless NO_COLOR, and never a file's own escapes", (t) => {
  const space = new Space(t, { "a.txt": "\x1b]0;title\x07\n" });
  const onTerminal = (args, more, input) => {
    const flags = ["--import", "data:text/javascript,process.stdout.isTTY=true", COMMAND];
    const env = { ...space.env, TERM: "xterm", NO_COLOR: "", ...more };
    return spawnSync(process.execPath, [...flags, ...args], {
      cwd: space.root,
      env,
      input,
      encoding: "utf8",
    }).stdout;
  };
  assert.ok(
    onTerminal(["call", "--format", "text"], {}, READ).includes("‹U+001B›]0;title‹U+0007›"),
  );
  assert.ok(onTerminal(["audit", "list"]).includes("\x1b[32mok"));
  assert.match(
    onTerminal(["audit", "list"], { NO_COLOR: "1" }),
    /^[\d :-]+ \w+ +read +ok +a\.txt\n$/,
  );
  assert.equal(JSON.parse(space.cli(["audit", "list"]).stdout).tool, "read");
});

for (const [args, cause] of [
  [[], /Name a command/],
  [["dance"], /no command "dance"/],
  [["call", "--what"], /--what/],
  [["call", "--set", "nothing=1"], /no setting "nothing"/],
  [["call", "--set", "encoding=latin1"], /not JSON/],
  [["call", "--set", 'deny="a"'], /"deny" is not valid/],
  [["call", "--http"], /Only mcp takes --http/],
  [["mcp", "--http=web"], /takes a port/],
  [["token", "grant", "1"], /grant ID SCOPE/],
  [["setup", "other"], /claude, vscode/],
  [["call", "--allow", "all"], /not a scope/],
  [["call", "--root", "missing"], /does not exist/],
]) {
  test(`"cordon ${args.join(" ")}" is wrong usage`, (t) => {
    const { status, stdout, stderr } = new Space(t).cli(args, READ);
    assert.deepEqual([status, stdout], [2, ""]);
    assert.match(stderr, cause);
  });
}

test("a new token stands alone on standard output, and its expiry is said", (t) => {
  const { stdout, stderr } = new Space(t).cli(["token", "create", "--expires", "30"]);
  assert.match(stdout, /^cordon_pat_\w+\n$/);
  assert.match(stderr, /good until \d{4}-/);
});
