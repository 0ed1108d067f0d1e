/** A signal to stop waits for the change that is being written, and for nothing else. */

import assert from "node:assert/strict";
import { once } from "node:events";
import * as fs from "node:fs";
import { test } from "node:test";
import { connect, listen, newToken } from "../support/mcp.js";
import { preloading, Space, UNIX } from "../support/space.js";

const NAMES = Array.from({ length: 20 }, (_, index) => `${index}.txt`);
const REPLACE = { old_string: "old", new_string: "new", expected_replacements: NAMES.length };
const ALLOW = ["--allow", "write"];
const lines = (...messages) => messages.map((message) => `${JSON.stringify(message)}\n`).join("");
const filesOf = (text) => Object.fromEntries(NAMES.map((name) => [name, text]));

/** From now on, each of the space's processes gets the signal in the middle of a change. */
function signalInChange(space, signal) {
  space.env.NODE_OPTIONS = preloading("signal-in-change.cjs");
  space.env.STOP_SIGNAL = signal;
  space.env.STOP_ROOT = space.root;
}

function assertWhole(space, text) {
  const found = fs.readdirSync(space.root).map((name) => [name, space.text(name)]);
  assert.deepEqual(Object.fromEntries(found), filesOf(text));
  assert.equal(space.hasPendingChange(), false);
}

for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"])
  test(`on ${signal}, call finishes its change and starts no other`, UNIX, (t) => {
    const space = new Space(t, filesOf("old\n"));
    signalInChange(space, signal);
    const input = lines(
      { tool: "replace", args: REPLACE },
      { tool: "write", args: { file_path: "next.txt", content: "x" } },
    );
    assert.equal(space.cli(["call", ...ALLOW], input).signal, signal);
    assertWhole(space, "new\n");
  });

test("undo finishes, and then ends by the signal", UNIX, async (t) => {
  const space = new Space(t, filesOf("old\n"));
  await space.agent().ok("replace", REPLACE);
  signalInChange(space, "SIGINT");
  assert.equal(space.cli(["undo"]).signal, "SIGINT");
  assertWhole(space, "old\n");
});

test("MCP on stdio finishes its change", UNIX, (t) => {
  const space = new Space(t, filesOf("old\n"));
  signalInChange(space, "SIGTERM");
  const clientInfo = { name: "pipe", version: "1" };
  const opening = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo };
  const call = { name: "replace", arguments: REPLACE };
  const input = lines(
    { jsonrpc: "2.0", id: 1, method: "initialize", params: opening },
    { jsonrpc: "2.0", id: 2, method: "tools/call", params: call },
  );
  assert.equal(space.cli(["mcp", ...ALLOW], input).signal, "SIGTERM");
  assertWhole(space, "new\n");
});

test("MCP over HTTP finishes its change", UNIX, async (t) => {
  const space = new Space(t, filesOf("old\n"));
  const { token } = newToken(space, "write");
  signalInChange(space, "SIGTERM");
  const { url, child } = await listen(space, ALLOW);
  const client = await connect(space, { url, token });
  // The answer may not get out before the process ends.
  client.call("replace", REPLACE).catch(() => undefined);
  assert.deepEqual(await once(child, "exit"), [null, "SIGTERM"]);
  assertWhole(space, "new\n");
});

test("a process that is idle, or waits for an answer that never comes, stops", UNIX, async (t) => {
  const space = new Space(t);
  const site = await space.serve({ "/": () => undefined });
  const idle = space.process();
  await idle.ok("ls");
  idle.child.kill("SIGTERM");
  assert.deepEqual(await once(idle.child, "exit"), [null, "SIGTERM"]);

  const waiting = space.process(["--allow", `fetch:${site.host}`]);
  const answer = waiting.call("fetch", { url: site.url });
  await once(site.server, "request");
  waiting.child.kill("SIGINT");
  assert.deepEqual(await once(waiting.child, "exit"), [null, "SIGINT"]);
  assert.equal(await answer, null);
});
