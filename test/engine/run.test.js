/** The tool `run`: its arguments, grants and output, through each door. */

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { describe, test } from "node:test";
import { connect, listen, MODERN, newToken } from "../support/mcp.js";
import {
  CommandSpace,
  madeUp,
  markedSleep,
  ON_LINUX,
  until,
  warningsOf,
} from "../support/sandbox.js";
import { COMMAND, deciding } from "../support/space.js";

describe("asking to run", ON_LINUX, () => {
  test("bad arguments are refused with their cause", async (t) => {
    const space = new CommandSpace(t, { a: "", ".cordonignore": "private/\n", "private/a": "" });
    const agent = space.runner();
    const refusals = [
      ["invalid_arguments", { command: " \n" }],
      ["invalid_arguments", { command: "a\0b" }],
      ["invalid_arguments", { timeout_seconds: 0 }],
      ["invalid_arguments", { timeout_seconds: 120_000 }],
      ["too_large", { command: "x".repeat(200_000) }],
      ["placeholder", { command: "echo ⟦secret:known:0123456789⟧ > a" }],
      ["not_a_directory", { cwd: "a" }],
      ["not_found", { cwd: "b" }],
      ["denied", { cwd: "private" }],
      ["outside_workspace", { cwd: space.base }],
    ];
    for (const [code, args] of refusals)
      await agent.refused(code, "run", { command: "true", ...args });
    await space.runner([], { trusted: false }).refused("read_only", "run", { command: "true" });
    assert.equal((await agent.run(`: ${"x".repeat(127_000)}`)).exit_code, 0);
  });

  test("run:WORDS covers whole words, and no operator, substitution or redirection", async (t) => {
    const agent = new CommandSpace(t).agent({ grants: ["RUN:echo  a", "write"] });
    for (const command of ["echo a", " echo 'a' b\n", `echo a 'x; $y' "(z)" \\; *`])
      await agent.ok("run", { command });
    const uncovered = [
      "echo",
      "echo ab",
      "X=1 echo a",
      "echo a; true",
      "echo a && true",
      "echo a | cat",
      "echo a &",
      "echo a\ntrue",
      "echo a > b",
      "echo a < b",
      "echo a $(true)",
      "echo a `true`",
      'echo a "$(true)"',
      "echo a $HOME",
      "echo a <(true)",
      "echo a 'open",
      "echo a #'\ntrue #'",
      "echo a \\'; true \\'",
      "echo a\\\nb",
    ];
    for (const command of uncovered) await agent.refused("approval_required", "run", { command });
  });

  test("the request shows all of the command, and each answer grants what it says", async (t) => {
    const engine = new CommandSpace(t).engine({ can_ask: true });
    const call = (command) => engine.call({ tool: "run", args: { command } });
    const odd = await call(`echo \u202ea\u200b\u00a0\r\x1b[2K\n${"x".repeat(5000)}`);
    assert.equal(
      odd.question.request.command,
      `echo ‹U+202E›a‹U+200B›‹U+00A0›‹U+000D›‹U+001B›[2K\n${"x".repeat(5000)}`,
    );
    assert.equal((await engine.resume(...deciding(odd, "reject"))).result.code, "rejected");

    for (const [command, choice] of [
      ["true; true", "once"],
      ["true; true", "command"],
      ["true; true; true", "session"],
    ]) {
      const step = await call(command);
      assert.deepEqual(
        step.question.request.offers.map((offer) => offer.choice),
        ["once", "command", "session"],
      );
      assert.equal((await engine.resume(...deciding(step, choice))).result.exit_code, 0);
      if (choice === "command") assert.equal((await call(command)).step, "done");
    }
    assert.equal((await call("false")).result.exit_code, 1);
  });

  test("a rule that is added while the user thinks binds the command", async (t) => {
    const space = new CommandSpace(t, { a: "private" });
    const engine = space.engine({ can_ask: true });
    const step = await engine.call({ tool: "run", args: { command: "wc -c < a" } });
    space.put("../state/settings.json", '{ "deny": ["a"] }');
    assert.equal((await engine.resume(...deciding(step, "once"))).result.output, "0\n");
  });

  test("the request and the result name the unsaved typing that it misses", async (t) => {
    const space = new CommandSpace(t, { a: "saved" });
    const engine = space.engine({ can_ask: true });
    engine.setDocuments([{ path: space.path("a"), version: 2, text: "typed" }], []);
    const step = await engine.call({ tool: "run", args: { command: "cat a" } });
    const { result } = await engine.resume(...deciding(step, "once"));
    for (const [said] of [step.question.request.cautions, result.warnings])
      assert.match(said, /unsaved typing in "a"/);
  });
});

describe("a command's output", ON_LINUX, () => {
  test("it is plain text in order, however it was written", async (t) => {
    const agent = new CommandSpace(t).runner();
    const { output, exit_code } = await agent.run(
      String.raw`printf '\033[31ma\033[0m\r\n\033]0;title\007b\r'; sleep 0.1; printf '\n\303'; sleep 0.1
       printf '\251\377\n\033]stray\n1%%\r2%%\n'; echo c > /dev/stderr; echo d > /dev/stdout; kill -SEGV $$`,
    );
    assert.match(output, /^a\nb\né\ufffd\n\n1%\n2%\nc\nd\n/);
    assert.equal(exit_code, 139);
  });

  test("it is masked as it streams: by format, name and value, in base64, and across chunks", async (t) => {
    const [token, named, known, late] = [`ghp_${madeUp(36)}`, madeUp(), madeUp(), madeUp()];
    const key = [madeUp(64), madeUp(64), madeUp(20)];
    const space = new CommandSpace(t, {
      "api/.env": `API_KEY=${known}\n`,
      token,
      known: `${"some words ".repeat(4)}${known} and more`,
      key: ["-----BEGIN", `PRIVATE KEY-----\n${key.join("\n")}\n-----END PRIVATE KEY-----\n`].join(
        " ",
      ),
    });
    let streamed = "";
    const engine = space.engine({ grants: ["run"] });
    const command = String.raw`head -c 20 token; sleep 0.15; printf '\033[1m'; tail -c +21 token; echo
      echo password=${named}; sleep 0.15; echo alone ${named}
      while read -r line; do echo "$line"; sleep 0.1; done < key
      cat known; echo; base64 known | while read -r line; do echo "$line"; sleep 0.1; done
      printf 'id_%s\n' $(base64 -w0 token); iconv -t utf-16le token; echo
      head -c 140000 /dev/zero | tr '\0' ' '; cat token; echo
      echo ${late}; sleep 0.15; echo api_key=${late}`;
    const { result } = await engine.call(
      { tool: "run", args: { command } },
      {},
      undefined,
      (more) => (streamed += more ?? ""),
    );
    const log = (await engine.call({ tool: "grep", args: { pattern: ".", path: result.log } }))
      .result;
    const encoded = [token, space.text("known")].map((text) => btoa(text).slice(-24, -4));
    for (const value of [token.slice(4, 20), token.slice(20), named, known, ...key, ...encoded])
      for (const text of [streamed, result.output, JSON.stringify(log)])
        assert.ok(!text.includes(value), value);
    assert.ok(!result.output.includes(late));
    assert.match(streamed, /some words ⟦secret:known:\w+⟧ and more\n/);
  });

  test("a flood is bounded, and its log keeps the start and the end", async (t) => {
    const space = new CommandSpace(t);
    const agent = space.runner([], { settings: { "limits.maxFileBytes": 200_000 } });
    const result = await agent.run(
      "echo start; yes 'some line of output' | head -c 30000000; echo end",
    );
    assert.ok(result.truncated && /^start\n[^]*only in the log[^]*\nend\n$/.test(result.output));
    const { matches } = await agent.ok("grep", {
      pattern: "^(start|end|\\[Output.*)$",
      path: result.log,
    });
    assert.equal(matches.length, 3);
    assert.ok((await agent.run("yes", { timeout_seconds: 0.3 })).timed_out);
    const sizes = fs
      .readdirSync(space.home, { recursive: true })
      .map((path) => fs.statSync(`${space.home}/${path}`).size);
    assert.ok(Math.max(...sizes) <= 200_000);
  });

  test("its log is its session's, whatever the rules hide, and a model gets it fenced", async (t) => {
    const engine = new CommandSpace(t).engine({ grants: ["run"], settings: { deny: ["*.log"] } });
    const { result, text } = await engine.call(
      { tool: "run", args: { command: "printf hi; exit 2" } },
      { session: "a", format: "text" },
    );
    assert.match(
      text[0],
      /^<untrusted_content source="command output".*\nhi\n<\/untrusted_content.*\n\[exit code 2\]\n$/,
    );
    const read = async (session) =>
      (await engine.call({ tool: "read", args: { file_path: result.log } }, { session })).result;
    assert.deepEqual([(await read("a")).content, (await read("b")).success], ["hi", false]);
    const args = { file_paths: [result.log, "a.txt"] };
    const mixed = await engine.call({ tool: "read", args }, { session: "a" });
    assert.match(mixed.result.error, /is read alone/);
  });

  test("a command that misses an env file is told of `secrets`, and others are told nothing", async (t) => {
    const agent = new CommandSpace(t, { ".env": "DATABASE_URL=x\n", "AGENTS.md": "" }).runner();
    for (const command of ["cat ./.env", "echo DATABASE_URL is not set; false"])
      assert.match(warningsOf(await agent.run(command)), /".env" is a secret file.*`secrets`/);
    const innocent = "ls -a; cat AGENTS.md missing; echo FileNotFoundError: Could not resolve a";
    assert.equal((await agent.run(innocent)).warnings, undefined);
    assert.match(
      warningsOf(await agent.run("sed -i s/a/b/ AGENTS.md")),
      /^No command can change "AGENTS.md"/,
    );
  });
});

describe("the doors", ON_LINUX, () => {
  test("a file that was left open to Cordon is not open to the command", (t) => {
    const space = new CommandSpace(t);
    const decoy = fs.openSync(space.put("../decoy", "kept"), "a");
    t.after(() => fs.closeSync(decoy));
    const stdio = [...Array(40).fill("ignore"), decoy].with(1, "pipe");
    const args = [COMMAND, "run", "--", "bash", "-c", "echo x >&40; echo ran"];
    const { stdout } = spawnSync(process.execPath, args, {
      cwd: space.root,
      env: space.env,
      stdio,
    });
    assert.match(String(stdout), /ran/);
    assert.equal(space.text("../decoy"), "kept");
  });

  test("cordon run streams, keeps its arguments apart, and exits as the command did", async (t) => {
    const space = new CommandSpace(t, { ".env": "A=1\n", "sub/a": "" });
    space.commit();
    const run = (...args) => space.cli(["run", ...args]);
    const listed = run("--", "printf", "%s|", "a b", "it's", "$HOME", "--http=1");
    assert.deepEqual([listed.stdout, listed.status], ["a b|it's|$HOME|--http=1|", 0]);
    assert.equal(JSON.parse(run("--json", "--", "echo a").stdout).output, "a\n");
    const changed = run("--", "cat .env; rm sub/a; exit 3");
    assert.deepEqual([changed.stdout, changed.status], ["", 3]);
    assert.match(changed.stderr, /It changed 1 file\. "cordon undo \w+"/);
    assert.deepEqual([run("--timeout", "0.2", "--", "sleep", "60").status, run().status], [124, 2]);

    const options = { cwd: space.path("sub"), env: space.env };
    const child = spawn(
      process.execPath,
      [COMMAND, "run", "--", "echo > b; pwd; sleep 600"],
      options,
    );
    assert.equal(String((await once(child.stdout, "data"))[0]), `${space.path("sub")}\n`);
    child.kill("SIGINT");
    assert.equal((await once(child, "exit"))[0], 130);
    space.cli(["undo"]);
    assert.ok(!space.has("sub/b"));
  });

  for (const era of ["legacy", MODERN]) {
    test(`over MCP (${era}) it asks, sends progress, and can be cancelled`, async (t) => {
      const space = new CommandSpace(t);
      const asked = [];
      const approve = ({ params }) =>
        asked.push(params.message) && { action: "accept", content: { choice: "command" } };
      const client = await connect(space, { era, handlers: { "elicitation/create": approve } });
      const sleep = markedSleep();
      const command = `echo > a; echo working\n${sleep.command}`;
      const messages = [];
      const abort = new AbortController();
      const running = client.call(
        "run",
        { command },
        { signal: abort.signal, onprogress: ({ message }) => messages.push(message) },
      );
      await until(() => messages.includes("working") && sleep.count() === 1);
      assert.ok(asked[0].endsWith(`    echo > a; echo working\n    ${sleep.command}`));
      assert.equal((await client.call("ls", {})).success, true);
      abort.abort();
      await assert.rejects(running);
      await until(() => sleep.count() === 0 && space.cli(["changes"]).stdout.includes("create a"));
    });
  }

  test("over HTTP it is a token's scope, and its network is another", async (t) => {
    const space = new CommandSpace(t);
    const page = await space.serve({ "/": "page" });
    const { url } = await listen(space, ["--allow", "run", "--allow", `connect:${page.host}`]);
    const outcomes = [];
    for (const scopes of [["write"], ["run"], ["run", "network"]]) {
      const client = await connect(space, { url, token: newToken(space, ...scopes).token });
      const result = await client.call("run", { command: `curl -s ${page.url}` });
      outcomes.push(result.code ?? result.output);
    }
    assert.deepEqual(outcomes, ["tool_disabled", "", "page"]);
  });
});
