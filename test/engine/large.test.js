/** Files over `limits.maxFileBytes`: streamed, they give what they would if they were loaded. */

import assert from "node:assert/strict";
import * as fs from "node:fs";
import { test } from "node:test";
import fc from "fast-check";
import { madeUp } from "../support/sandbox.js";
import { Space } from "../support/space.js";

const MIB = 1 << 20;
const STREAMING = { settings: { "limits.maxFileBytes": 1000, "limits.callsPerMinute": 1e6 } };
const TOKEN = `ghp_${madeUp(36)}`;

/** The id of a placeholder follows from a key of the engine's own. */
const comparable = (result) => JSON.stringify(result).replace(/:[0-9a-f]{10}⟧/g, "⟧");

/** Each of `pieces` stands across the edge of a block, after so many of its bytes. */
function across(pieces, filler) {
  let bytes = Buffer.alloc(0);
  pieces.forEach(([piece, before], index) => {
    const gap = (index + 1) * MIB - before - bytes.length;
    const whole = Math.floor(gap / Buffer.byteLength(filler));
    const text = filler
      .repeat(whole)
      .padEnd(whole * filler.length + (gap % Buffer.byteLength(filler)), " ");
    bytes = Buffer.concat([bytes, Buffer.from(text + piece)]);
  });
  return bytes;
}

test("windows and searches are those of the loaded file, whatever lies across a block's edge", async (t) => {
  const space = new Space(t);
  const [streamed, loaded] = [space.agent(STREAMING), space.agent()];
  const key = `-----BEGIN PRIVATE KEY-----\n${madeUp(64)}\n${madeUp(64)}\n-----END PRIVATE KEY-----\n`;
  const piece = fc
    .constantFrom(
      `ERROR ${TOKEN} ERROR\n`,
      "ERROR é😀ERROR\r\n\r\n",
      `\n${key}ERROR\n`,
      "\n\n\nERROR",
      "ERROR\nnext\n",
    )
    .chain((text) => fc.tuple(fc.constant(text), fc.nat(Buffer.byteLength(text))));
  const filler = fc.constantFrom(
    "all is well in the café\n",
    "all is well\r\n",
    `${"long ".repeat(900)}\n`,
  );
  const property = fc.asyncProperty(fc.tuple(piece, piece), filler, async (pieces, filler) => {
    const path = "app.txt";
    space.put(path, across(pieces, filler));
    const agree = async (tool, args) => {
      const [ours, theirs] = [await streamed.ok(tool, args), await loaded.ok(tool, args)];
      assert.equal(comparable(ours), comparable(theirs));
      return ours;
    };
    const { matches } = await agree("grep", { path, pattern: "error", context: 2 });
    await agree("grep", { path, pattern: "^$|ERROR$", output: "count" });
    await agree("grep", { path, pattern: "ERROR\\nnext", multiline: true });
    await agree("read", { file_path: path, start_line: -3 });
    await agree("read", {
      file_path: path,
      start_line: Math.max(1, matches[0].line - 4),
      line_count: 6,
    });
  });
  await fc.assert(property, { seed: 3, numRuns: 12, endOnFailure: true });
});

test("a line of several blocks is one line, and can be read to its end", async (t) => {
  const space = new Space(t, { "a.json": `first\n${"x, ".repeat(MIB)}${TOKEN} end\nlast\n` });
  const agent = space.agent(STREAMING);
  const counted = await agent.ok("grep", { path: "a.json", pattern: "x|last", output: "count" });
  assert.equal(counted.total_matches, 2);
  const start = await agent.ok("read", { file_path: "a.json", start_line: 2 });
  assert.match(start.content, /line cut, over \d+ more characters: start_line=2 start_column=/);
  const end = await agent.ok("read", {
    file_path: "a.json",
    start_line: 2,
    start_column: 3 * MIB - 2,
  });
  assert.match(end.content, /^x, ⟦secret:.*⟧ end\nlast\n$/);
});

test("UTF-16 is streamed too, and no other encoding carries a credential out", async (t) => {
  const text = `${"all is well \u0A0A\r\n".repeat(90_000)}ERROR ${TOKEN}\r\n`;
  const space = new Space(t, {
    "wide.log": Buffer.from(`\uFEFF${text}`, "utf16le"),
    "plain.log": text,
  });
  const agent = space.agent(STREAMING);
  const tail = await agent.ok("read", { file_path: "wide.log", start_line: -1 });
  assert.match(tail.content, /^ERROR ⟦secret:.*⟧\n$/);
  assert.deepEqual(tail.lines_shown, [90_001, 90_001]);
  const [hit] = (await agent.ok("grep", { path: "wide.log", pattern: "error" })).matches;
  assert.equal(hit.line, 90_001);
  await agent.refused("encoding", "read", {
    file_path: "plain.log",
    start_line: 1,
    encoding: "utf-16le",
  });
});

test("a value is masked far from where it is named, and from an env file", async (t) => {
  const [named, fromEnv] = [madeUp(), madeUp()];
  const log = `api_key=${named}\n${"all is well\n".repeat(300_000)}sent ${named} and ${fromEnv}\n`;
  const agent = new Space(t, { "app.log": log, ".env": `DB_PASSWORD=${fromEnv}\n` }).agent(
    STREAMING,
  );
  const tail = await agent.ok("read", { file_path: "app.log", start_line: -1 });
  assert.match(tail.content, /^sent ⟦.*⟧ and ⟦.*⟧\n$/);
  const guess = await agent.ok("grep", { path: "app.log", pattern: `sent ${named.slice(0, 5)}` });
  assert.deepEqual(guess.matches, []);
});

test("a large file is not moved away from the env file that masks it", async (t) => {
  const value = madeUp();
  const log = `${"all is well\n".repeat(500_000)}sent ${value}\n`;
  const space = new Space(t, { "web/app.log": log, "web/.env": `DB_PASSWORD=${value}\n` });
  const agent = space.agent(STREAMING);
  await agent.refused("placeholder", "move", { from: "web/app.log", to: "app.log" });
  await agent.ok("move", { from: "web/app.log", to: "web/old/app.log" });
});

test("a search names the large files that it skipped, and says where it cannot stream", async (t) => {
  const files = {
    "a.log": "needle\n".repeat(400),
    "b.dat": Buffer.alloc(2000),
    "c.log": "x".repeat(5000),
  };
  const agent = new Space(t, files).model({
    settings: { ...STREAMING.settings, "limits.maxStreamBytes": 4000 },
  });
  assert.match(
    (await agent.ok("grep", { pattern: "needle" })).shown,
    /only searched when.*"a.log"/,
  );
  assert.match(
    (await agent.ok("grep", { pattern: "x", path: "b.dat" })).shown,
    /^"b.dat" was not searched/,
  );
  const refused = await agent.refused("too_large", "grep", { pattern: "x", path: "c.log" });
  assert.match(refused.error, /limits.maxStreamBytes/);
  const page = await agent.ok("grep", {
    pattern: "needle",
    path: "a.log",
    offset: 398,
    max_matches: 1,
  });
  assert.deepEqual([page.matches[0].line, page.next_offset], [399, 399]);
});

test("deleting a large file pushes no other change out of the journal, and is undone and redone", async (t) => {
  const space = new Space(t, { "big.log": Buffer.alloc(70 * MIB, "a line\n") });
  const agent = space.model({ settings: { "limits.journalBytes": 16 * MIB } });
  const { change_id } = await agent.ok("write", { file_path: "a.txt", content: "x\n" });
  assert.ok((await agent.ok("delete", { file_path: "big.log" })).shown.length < 100);
  assert.match((await agent.ok("changes", { diff: true })).shown, /too large to show/);
  const undone = await agent.ok("undo", { since: change_id });
  assert.equal(fs.statSync(space.path("big.log")).size, 70 * MIB);
  assert.ok(!fs.existsSync(space.path("a.txt")));
  await agent.ok("undo", { change_id: undone.change_id });
  assert.ok(!fs.existsSync(space.path("big.log")));
});

test("a model's first sight of a long data file is short, and a program's is as ever", async (t) => {
  const space = new Space(t, { "rows.csv": "1,2\n".repeat(900), "few.csv": "1,2\n".repeat(150) });
  const shown = async (agent, args) => (await agent.ok("read", args)).lines_shown;
  assert.deepEqual(await shown(space.model(), { file_path: "rows.csv" }), [1, 40]);
  assert.deepEqual(await shown(space.model(), { file_path: "rows.csv", start_line: 1 }), [1, 900]);
  assert.deepEqual(await shown(space.model(), { file_path: "few.csv" }), [1, 150]);
  assert.deepEqual(await shown(space.agent(), { file_path: "rows.csv" }), [1, 900]);
});
