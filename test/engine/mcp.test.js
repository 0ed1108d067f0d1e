import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { TOOLS } from "../../extension/src/generated/names.ts";
import { notebook, pdf } from "../support/documents.js";
import { connect, listen, MODERN, newToken } from "../support/mcp.js";
import { CommandSpace, ON_LINUX } from "../support/sandbox.js";
import { Space } from "../support/space.js";

const EDIT = { file_path: "a.txt", old_string: "one", new_string: "two" };
const PICTURE = readFileSync("test-workspace/assets/sales.png");

for (const [transport, era] of ["stdio", "HTTP"].flatMap((transport) =>
  ["2025-11-25", MODERN].map((era) => [transport, era]),
)) {
  describe(`the SDK's client on ${transport}, in ${era}`, () => {
    const open = async (space, { args, handlers } = {}) => {
      if (transport === "stdio") return connect(space, { era, args, handlers });
      const { token } = newToken(space, "write", "network", "memory");
      return connect(space, { era, handlers, token, url: (await listen(space, args)).url });
    };

    test("reads, edits and sees an image, under the rules", async (t) => {
      const space = new Space(t, { "a.txt": "one\r\n", ".env": "A=1", "p.png": PICTURE });
      const client = await open(space, { args: ["--allow", "write"] });
      assert.equal(client.getNegotiatedProtocolVersion(), era);
      const read = await client.callTool({ name: "read", arguments: { path: "a.txt" } });
      assert.match(read.content[0].text, /<untrusted_content[^]*^1\tone$/m);
      assert.equal(read.structuredContent.content, "one\n");
      const { change_id } = await client.call("edit", EDIT);
      assert.equal(space.text("a.txt"), "two\r\n");
      assert.match(space.cli(["changes"]).stdout, new RegExp(change_id));
      const refusal = await client.callTool({ name: "read", arguments: { file_path: ".env" } });
      assert.deepEqual([refusal.isError, refusal.structuredContent.code], [true, "secret_file"]);
      assert.equal((await client.call("read", { file_path: 3 })).code, "invalid_arguments");
      const { content, structuredContent } = await client.callTool({
        name: "read",
        arguments: { file_paths: ["p.png"] },
      });
      assert.deepEqual(content[1], {
        type: "image",
        mimeType: "image/png",
        data: PICTURE.toString("base64"),
      });
      assert.equal(structuredContent.files[0].data, undefined);
    });

    test("is asked for approval, and each answer is kept to", async (t) => {
      const space = new Space(t, { "a.txt": "one\n" });
      const answers = [
        { action: "decline" },
        { action: "cancel" },
        { action: "accept", content: { choice: "file" } },
      ];
      const asked = [];
      const client = await open(space, {
        handlers: { "elicitation/create": ({ params }) => answers[asked.push(params) - 1] },
      });
      const hostile = {
        ...EDIT,
        new_string: "```\n[x](command:y)",
        explanation: "![x](http://127.0.0.1/)",
      };
      assert.deepEqual(
        [(await client.call("edit", hostile)).code, (await client.call("edit", EDIT)).code],
        ["rejected", "cancelled"],
      );
      assert.match(
        asked[0].message,
        /^Cordon asks for your approval\.\n(\n {4}.*)*\n {4}-one(\n {4}.*)+$/,
      );
      assert.ok(!asked[0].message.includes("]("));
      assert.equal(space.text("a.txt"), "one\n");
      await client.call("edit", EDIT);
      await client.call("edit", { ...EDIT, old_string: "two", new_string: "three" });
      assert.deepEqual([space.text("a.txt"), asked.length], ["three\n", 3]);
    });

    test("without elicitation is told the flag, and its own roots widen nothing", async (t) => {
      const space = new Space(t, { "a.txt": "one\n", "../out.txt": "x" });
      const client = await open(space, {
        handlers: { "roots/list": () => ({ roots: [{ uri: pathToFileURL(space.base).href }] }) },
      });
      assert.match((await client.call("edit", EDIT)).error, /--allow write/);
      assert.equal(
        (await client.call("read", { file_path: space.path("../out.txt") })).code,
        "outside_workspace",
      );
    });

    test("hears of progress, and can cancel", async (t) => {
      const space = new Space(t, { "a.txt": "one\n" });
      const stop = new AbortController();
      const steps = [];
      const { url, host } = await space.serve({ "/": () => stop.abort() });
      const client = await open(space, { args: ["--allow", `fetch:${host}`] });
      await client.call(
        "symbols",
        { query: "x" },
        { onprogress: ({ progress }) => steps.push(progress) },
      );
      assert.equal(steps[0], 1);
      await assert.rejects(client.call("fetch", { url }, { signal: stop.signal }));
      let record;
      while (!(record = space.audit().find(({ tool }) => tool === "fetch")))
        await new Promise((resolve) => setTimeout(resolve, 50));
      assert.equal(record.outcome, "cancelled");
    });
  });
}

test("every tool is listed, and its results fit its schema", ON_LINUX, async (t) => {
  const space = new CommandSpace(t, {
    "a.txt": "one\n",
    "b.py": "class A:\n    def f(self): pass\n",
    "p.png": PICTURE,
    "p.pdf": pdf([["Text"]]),
    "n.ipynb": notebook(["x = 1"]),
  });
  const { url, host } = await space.serve({ "/": "<p>Ten minutes.</p>" });
  const sampled = ({ params }) => ({
    role: "assistant",
    model: "m",
    content: { type: "text", text: `${params.messages.length} [1]` },
  });
  const args = ["write", "env", "run", "memory", `fetch:${host}`].flatMap((grant) => [
    "--allow",
    grant,
  ]);
  const client = await connect(space, { args, handlers: { "sampling/createMessage": sampled } });
  const { tools } = await client.listTools();
  const calls = {
    read: { file_paths: ["a.txt", "p.png", "p.pdf", "n.ipynb", "missing"] },
    write: { file_path: "c.txt", content: "c\n" },
    edit: EDIT,
    multiedit: { file_path: "a.txt", edits: [{ old_string: "two", new_string: "2" }] },
    notebook: { file_path: "n.ipynb", cell: "1", source: "x = 2" },
    patch: { patch: "*** Begin Patch\n*** Add File: d.txt\n+d\n*** End Patch" },
    replace: { old_string: "2", new_string: "3" },
    move: { from: "d.txt", to: "e.txt" },
    delete: { file_path: "e.txt" },
    env: { file_path: ".env", set: { RETRIES: "3" } },
    run: { command: "echo made > f.txt" },
    changes: { diff: true },
    undo: {},
    ls: {},
    glob: { pattern: "*" },
    grep: { pattern: "2", context: 1 },
    index: {},
    outline: { path: "b.py" },
    symbols: { query: "f" },
    symbol: { ids: ["b.py::A.f#method"] },
    references: { id: "b.py::A.f#method" },
    fetch: { url },
    research: { question: "How long?", urls: [url] },
    remember: { subject: "a", relation: "is", object: "b" },
    recall: { query: "a", include_untrusted: true },
  };
  for (const names of [tools.map(({ name }) => name), Object.keys(calls)])
    assert.deepEqual(
      names,
      TOOLS.map(({ name }) => name).filter((name) => name !== "rename"),
    );
  for (const [name, args] of Object.entries(calls))
    assert.equal((await client.call(name, args)).success, true, name);
  assert.match((await client.call("research", calls.research)).answer, /^3 \[1\]/);
  const having = (hint) =>
    tools.filter(({ annotations }) => annotations[hint]).map(({ name }) => name);
  assert.deepEqual(having("destructiveHint"), [
    "write",
    "edit",
    "multiedit",
    "notebook",
    "patch",
    "replace",
    "move",
    "delete",
    "env",
    "run",
    "undo",
  ]);
  assert.deepEqual(having("openWorldHint"), ["run", "index", "fetch", "research"]);
  const others = tools.filter(
    ({ annotations }) => !annotations.readOnlyHint && !annotations.destructiveHint,
  );
  assert.deepEqual(
    others.map(({ name }) => name),
    ["remember"],
  );
});

test("on stdio a line with too many values is refused before it is parsed", (t) => {
  const unended = `{"jsonrpc":"2.0","id":7,"method":"ping","params":[${"0,".repeat(300_000)}`;
  const { id, error } = JSON.parse(new Space(t).cli(["mcp"], unended).stdout);
  assert.equal(id, 7);
  assert.match(error.message, /items and fields/);
});

test("on stdio a bad line gets an error, the next is served, and the end of input loses no answer", (t) => {
  const line = (id, method, params) => JSON.stringify({ method, params, jsonrpc: "2.0", id });
  const clientInfo = { name: "pipe", version: "1" };
  const input = [
    `\uFEFF${line(1, "initialize", { protocolVersion: "2025-06-18", capabilities: { elicitation: {} }, clientInfo })}`,
    "",
    "{oops",
    line(2, "tools/call", {
      name: "write",
      arguments: { file_path: "b", content: "x".repeat(300_000) },
    }),
    line(3, "tools/call", { name: "symbols", arguments: { query: "f" } }),
  ];
  const space = new Space(t, { "a.py": "def f(): pass\n" });
  const { status, stdout } = space.cli(
    ["mcp", "--set", "limits.maxRequestBytes=1000"],
    input.join("\r\n"),
  );
  const answers = Object.fromEntries(
    stdout
      .trim()
      .split("\n")
      .map(JSON.parse)
      .map((answer) => [answer.id, answer]),
  );
  assert.deepEqual(
    [status, answers.undefined.error.code, answers[3].result.structuredContent.symbols.length],
    [0, -32700, 1],
  );
  assert.match(answers[2].error.message, /limits\.maxRequestBytes/);
  const unanswerable = [
    input[0],
    line(4, "tools/call", { name: "delete", arguments: { file_path: "a.py" } }),
  ];
  assert.deepEqual(
    [space.cli(["mcp"], unanswerable.join("\n")).status, space.text("a.py")],
    [0, "def f(): pass\n"],
  );
});
