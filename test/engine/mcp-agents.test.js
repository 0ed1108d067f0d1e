/** What an MCP client that is a known agent is offered and sent. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { connect, MODERN } from "../support/mcp.js";
import { git, Space } from "../support/space.js";

const textOf = async (client, name, args) =>
  (await client.callTool({ name, arguments: args })).content[0].text;

for (const era of ["legacy", MODERN]) {
  test(`an agent gets text alone and a program both, unless --results says otherwise (${era})`, async (t) => {
    const space = new Space(t, { a: "one\n" });
    const cases = [
      ["codex-mcp-client", [], false],
      ["tests", ["--results", "text"], false],
      ["claude-code", ["--results", "both"], true],
      ["tests", [], true],
    ];
    for (const [name, args, hasFields] of cases) {
      const client = await connect(space, { era, name, args });
      const { tools } = await client.listTools();
      assert.equal(
        tools.some((tool) => tool.outputSchema),
        hasFields,
      );
      assert.equal(
        tools.some((tool) => tool.name === "research"),
        hasFields,
      );
      assert.equal((await client.call("read", { file_path: "a" })) !== undefined, hasFields);
    }
  });
}

test("all tools take at most 20,000 characters, and one that cannot work is not offered", async (t) => {
  const space = new Space(t);
  const { tools } = await (await connect(space, {})).listTools();
  const words = tools.map(({ name, description, inputSchema }) => [name, description, inputSchema]);
  assert.ok(JSON.stringify(words).length <= 20_000);
  space.env.PATH = space.base;
  const offered = await (await connect(space, { name: "opencode" })).listTools();
  assert.equal(
    offered.tools.some(({ name }) => name === "run"),
    process.platform === "darwin",
  );
});

test("every result fits, also in bytes, and only what fits counts as seen", async (t) => {
  const lines = (line) => Array.from({ length: 300 }, (_, at) => `${line} ${at}\n`).join("");
  const space = new Space(t, {
    wide: lines("語".repeat(30)),
    "a.py": `def f():\n${lines("    # é")}`,
    line: "語".repeat(1900),
  });
  const args = ["--results", "text", "--allow", "write", "--set", "limits.maxTextChars=3000"];
  const client = await connect(space, { args });
  const calls = [
    ["read", { file_path: "wide" }, /start_line=\d+/],
    ["read", { file_path: "line" }, /start_column=\d+/],
    ["read", { file_paths: ["wide", "a.py", "line"] }, /"line", lines 1-1/],
    ["symbol", { ids: ["a.py::f#function"] }, /def f/],
    ["write", { file_path: "wide", content: "x\n" }, /^Error/],
    ["grep", { pattern: "語" }, /<\/untrusted_content[^]*offset=/],
    [
      "write",
      { file_path: "new", content: lines("語語語") },
      /left out here[^]*<\/untrusted_content[^]*change_id/,
    ],
  ];
  for (const [name, input, expected] of calls) {
    const text = await textOf(client, name, input);
    assert.ok(Buffer.byteLength(text) <= 3000, name);
    assert.match(text, expected);
    if (name === "read" || name === "symbol") assert.doesNotMatch(text, /left out here/);
  }
  assert.match(
    await textOf(client, "grep", { pattern: "def", output: "count" }),
    /^1 matching line\.\n/,
  );
});

test("a request that the client declines or cancels names the grant", async (t) => {
  const space = new Space(t);
  for (const action of ["decline", "cancel"]) {
    const client = await connect(space, { handlers: { "elicitation/create": () => ({ action }) } });
    assert.match(
      await textOf(client, "write", { file_path: "a", content: "" }),
      /headless.*`--allow write`/,
    );
  }
});

test("with --follow-worktree it works in the checkout that it is started in, and in no other project", async (t) => {
  const space = new Space(t, { a: "first\n", "../other/a": "other\n" });
  for (const folder of [space.root, space.path("../other")]) {
    for (const line of [
      "init -q",
      "add a",
      "-c user.name=T -c user.email=t@example.com commit -qm x",
      `worktree add -q ${folder}-tree`,
    ])
      git(folder, ...line.split(" "));
  }
  space.put("../project-tree/a", "tree\n");
  const cases = [
    ["../project-tree", true, "tree\n"],
    ["../project-tree", false, "first\n"],
    ["../other-tree", true, "first\n"],
  ];
  for (const [folder, follows, content] of cases) {
    const args = ["--root", space.root, ...(follows ? ["--follow-worktree"] : [])];
    const client = await connect(space, { args, cwd: space.path(folder) });
    assert.equal((await client.call("read", { file_path: "a" })).content, content);
  }
});
