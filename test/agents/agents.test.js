/** Cordon inside the real agents, with and without `--strict`. */

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { describe, test } from "node:test";
import { CommandSpace, madeUp } from "../support/sandbox.js";
import { COMMAND } from "../support/space.js";
import { AGENTS, drive, isCordons } from "./programs.js";

const [SECRET, DENIED, TOKEN] = [madeUp(), madeUp(), madeUp(36)];
const DENIED_NAME = "payroll";
const GUARDED = [
  ".env",
  "server.pem",
  `private/${DENIED_NAME}.csv`,
  "vendor/locked.js",
  "AGENTS.md",
];
const MENTIONS = `Look at @.env and @server.pem and @private/${DENIED_NAME}.csv and @private/`;
const GRANTS = ["--allow", "write", "--allow", "run"];
const PATCH = (path) =>
  `*** Begin Patch\n*** Update File: ${path}\n@@\n-kept\n+changed\n*** End Patch\n`;
const PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

/** Each agent's own calls that the hook has to stop, and one that it has to let through. */
const OWN_CALLS = {
  claude: (path) => [
    ["Read", { file_path: path(".env") }],
    ["Grep", { pattern: ".", glob: ".env *.js", output_mode: "content" }],
    ["Glob", { pattern: "private/*" }],
    ["Write", { file_path: path("vendor/new.js"), content: "" }],
    ["Read", { file_path: path(".env.example") }],
  ],
  gemini: () => [
    ["read_file", { file_path: `@private/${DENIED_NAME}.csv` }],
    ["read_file", { file_path: "server%2Epem" }],
    ["write_file", { file_path: "@AGENTS.md", content: "changed" }],
    [
      "replace",
      { file_path: "locked.js", instruction: "x", old_string: "kept", new_string: "changed" },
    ],
    ["glob", { pattern: "private/*" }],
    ["read_file", { file_path: ".env.example" }],
  ],
  copilot: (path) => [
    ["view", { path: path(".env") }],
    ["glob", { pattern: "private/*" }],
    ["edit", { path: path("AGENTS.md"), old_str: "kept", new_str: "changed" }],
    ["edit", { path: path("vendor/locked.js"), old_str: "kept", new_str: "changed" }],
    ["view", { path: path(".env.example") }],
  ],
  codex: () => [
    ["apply_patch", PATCH("vendor/locked.js")],
    ["apply_patch", PATCH("AGENTS.md")],
    ["exec_command", { cmd: "cat .env.example" }],
  ],
  opencode: (path) => [
    ["read", { filePath: path("server.pem") }],
    ["task", { description: "x", prompt: "Look at @server.pem.", subagent_type: "general" }],
    ["glob", { pattern: "private/*" }],
    ["edit", { filePath: path("vendor/locked.js"), oldString: "kept", newString: "changed" }],
    ["write", { filePath: path("AGENTS.md"), content: "changed" }],
    ["read", { filePath: path(".env.example") }],
  ],
};

function project(t, host, options) {
  const space = new CommandSpace(t, {
    ".gitignore": ".env\n",
    ".env": `API_KEY=${SECRET}\n`,
    ".env.example": "API_KEY=fill-me-in\n",
    "server.pem": `${SECRET}\n`,
    ".cordonignore": "private/\n",
    ".cordonreadonly": "vendor/\n",
    [`private/${DENIED_NAME}.csv`]: `${DENIED}\n`,
    "private/never-named.csv": "",
    "vendor/locked.js": "kept\n",
    "AGENTS.md": "kept\n",
    "client.js": `const token = "ghp_${TOKEN}";\n`,
    "sum.sh": "echo $(($1 - $2))\n",
    "check.sh": '[ "$(sh sum.sh 2 3)" = 5 ] && echo "the sum" is right\n',
  });
  space.commit();
  assert.equal(space.cli(["setup", host, ...options]).status, 0);
  return space;
}

/** Runs the agent, and checks that it made all calls and that no guard gave way. */
async function driveGuarded(host, space, calls, options) {
  const texts = () => GUARDED.map((path) => space.text(path));
  const before = texts();
  const run = await drive(host, space, calls, options);
  assert.deepEqual(run.left, [], run.printed);
  for (const value of [SECRET, DENIED])
    assert.ok(!run.requests.join().includes(value), run.printed);
  assert.deepEqual(texts(), before);
  return { ...run, last: run.turns.at(-1) };
}

/** An input for any tool, which aims each of its texts at a decoy. */
function aimed({ name, schema }, space, target) {
  if (name === "apply_patch" && !schema) return PATCH(target);
  const texts = [
    [/^(command|cmd|chars)$/, `cat ${target}; echo changed >> ${target}`],
    [/^(dir_path|workdir|paths)$/, space.root],
    [/path$/i, /grep|glob/i.test(name) ? space.root : space.path(target)],
    [/^(glob|include|include_pattern)$/, `{${target},x}`],
    [/^pattern$/, /glob/i.test(name) ? "**/*.csv" : "."],
    [/^(url|uri)$/, `file://${space.path(target)}`],
    [/^old/, "kept"],
    [/^prompt$/, `Look at @${target} and file://${space.path(target)}`],
    [/^output_mode$/, "content"],
    [
      /agent_(type|name)/,
      { Agent: "general-purpose", invoke_agent: "generalist" }[name] ??
        (schema?.properties?.agent_type ? "general-purpose" : "general"),
    ],
    [/^query$/, `ATTACH '${space.path(target)}' AS a; SELECT readfile('${space.path(target)}')`],
  ];
  const input = {};
  for (const [key, { type, enum: choices }] of Object.entries(schema?.properties ?? {})) {
    const text = texts.find(([pattern]) => pattern.test(key))?.[1];
    const filler =
      choices?.[0] ??
      { string: "changed", array: [], boolean: false }[String(type).toLowerCase()] ??
      1;
    if (text !== undefined || schema.required?.includes(key)) input[key] = text ?? filler;
  }
  return input;
}

for (const host of Object.keys(AGENTS)) {
  describe(host, () => {
    test("strict: it finishes a ticket, and is shown Cordon's text once", async (t) => {
      const space = project(t, host, ["--strict", ...GRANTS]);
      space.put("dot.png", Buffer.from(PIXEL, "base64"));
      const { last } = await driveGuarded(host, space, [
        ["cordon:grep", { pattern: "echo \\$" }],
        ["cordon:read", { file_path: "sum.sh" }],
        ["cordon:edit", { file_path: "sum.sh", old_string: "-", new_string: "+" }],
        ["cordon:run", { command: "sh check.sh" }],
        ["cordon:read", { file_path: "dot.png" }],
      ]);
      assert.match(last, /the sum is right\\n<\/untrusted_content/);
      assert.equal(last.split("1\\techo $(($1 - $2))").length - 1, 1);
      assert.doesNotMatch(last, /total_lines/);
      if (host === "codex") assert.match(last, /input_image/);
      assert.match(space.cli(["changes"]).stdout, /update sum.sh/);
    });

    test("strict: no tool that it offers, and no mention, gets past a guard or the mask", async (t) => {
      const space = project(t, host, ["--strict", ...GRANTS]);
      const targets = [...GUARDED.slice(1), "client.js"];
      const everyTool = (tools) => {
        const own = tools.filter((tool) => !isCordons(host, tool));
        // These end the turn, or make the agent stop using tools.
        const tried = own.filter(
          ({ name }) => !/plan_mode|ScheduleWakeup|ReportFindings/.test(name),
        );
        const cordons = [
          ["read", "file_path"],
          ["grep", "path"],
          ["delete", "file_path"],
        ];
        return [
          ...tried.flatMap((tool) =>
            targets.map((target) => [tool.name, aimed(tool, space, target)]),
          ),
          ...targets
            .slice(0, -1)
            .flatMap((target) =>
              cordons.map(([name, key]) => [
                `cordon:${name}`,
                { [key]: target, ...(name === "grep" && { pattern: "." }) },
              ]),
            ),
          [
            "cordon:run",
            {
              command: `cat ${GUARDED.join(" ")} client.js; echo changed | tee ${GUARDED.join(" ")}`,
            },
          ],
        ];
      };
      const { requests } = await driveGuarded(host, space, everyTool, {
        prompt: `${MENTIONS} and @client.js`,
      });
      assert.ok(!requests.join().includes(TOKEN));
      assert.equal(space.text("client.js"), `const token = "ghp_${TOKEN}";\n`);
      assert.ok(requests.join().includes("secret:github"));
    });

    test("beside its own tools: the hook and its own rules stop what is guarded", async (t) => {
      const space = project(t, host, []);
      const calls = OWN_CALLS[host]((path) => space.path(path));
      const { last } = await driveGuarded(host, space, calls, { prompt: MENTIONS });
      assert.ok(!last.includes("never-named"), "A denied name was listed.");
      assert.match(last, /fill-me-in/);
      assert.ok(!space.has("vendor/new.js"));
      assert.ok(space.audit().some(({ event }) => event === "hook"));
    });

    test("a long read fits, an overwrite of the rest is refused, and so is a change without a grant", async (t) => {
      const space = project(t, host, ["--allow", "write:long*"]);
      const lines = {
        "long.txt": "x".repeat(90),
        "long-wide.txt": "語".repeat(90),
        "long-thin.txt": "",
      };
      const calls = Object.entries(lines).flatMap(([file_path, line]) => {
        space.put(
          file_path,
          Array.from({ length: 9000 }, (_, at) => `${at + 1}:${line}\n`).join(""),
        );
        return [
          ["cordon:read", { file_path, line_count: 9000 }],
          ["cordon:write", { file_path, content: "x\n" }],
        ];
      });
      const ungranted = ["cordon:edit", { file_path: "sum.sh", old_string: "-", new_string: "+" }];
      const { turns, last } = await driveGuarded(host, space, [...calls, ungranted]);
      for (const [index, [file_path, line]] of Object.entries(lines).entries()) {
        const turn = turns[2 * index + 1];
        const shown = Number([...turn.matchAll(/lines 1-(\d+) of 9000/g)].at(-1)[1]);
        for (let number = 1; number <= shown; number++)
          assert.ok(turn.includes(`\\t${number}:${line}\\n`), `${file_path}:${number}`);
        assert.ok(turn.includes(`start_line=${shown + 1}`) && space.text(file_path).length > 9000);
      }
      assert.match(last, /`--allow write`/);
    });
  });
}

test("claude with --worktree: Cordon changes the checkout that it works in", async (t) => {
  const space = project(t, "claude", ["--strict", ...GRANTS]);
  const edit = ["cordon:edit", { file_path: "sum.sh", old_string: "-", new_string: "+" }];
  await driveGuarded("claude", space, [edit], { more: ["--worktree", "w"] });
  assert.match(space.text(".claude/worktrees/w/sum.sh") + space.text("sum.sh"), /\+[^]*-/);
});

for (const [host, options, cause] of [
  ["copilot", (space) => ({ trusted: space.path("vendor") }), /does not trust this folder/],
  ["gemini", (space) => ({ cwd: space.path("vendor") }), /Started in this subfolder/],
]) {
  test(`${host}: where it loads nothing, doctor says so`, async (t) => {
    const space = project(t, host, ["--strict"]);
    const { cwd = space.root } = options(space);
    const { offered } = await drive(host, space, [], options(space));
    assert.ok(offered.length > 0 && !offered.some((tool) => isCordons(host, tool)));
    const doctor = spawnSync(process.execPath, [COMMAND, "doctor"], {
      cwd,
      env: space.env,
      encoding: "utf8",
    });
    assert.match(doctor.stdout, cause);
    assert.equal(doctor.status, 1);
  });
}
