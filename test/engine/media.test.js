/** PDFs through the real library, and images as a model gets them. */

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import fc from "fast-check";
import { pdf, png } from "../support/documents.js";
import { connect } from "../support/mcp.js";
import { madeUp } from "../support/sandbox.js";
import { Space } from "../support/space.js";

test("a PDF is read by page, masked, and its data is kept back if it holds a credential", async (t) => {
  const token = `ghp_${madeUp(36)}`;
  const space = new Space(t, {
    "a.pdf": pdf([["Returns", "take 30 days"], [`Key ${token}`], ["End"]]),
  });
  const agent = space.agent();
  const first = await agent.ok("read", { file_path: "a.pdf", pages: 1 });
  assert.equal(first.text, "[Page 1]\nReturns\ntake 30 days\n");
  assert.equal(first.total_pages, 3);
  assert.ok(first.data);
  const rest = await agent.ok("read", { file_path: "a.pdf", pages: "2-9" });
  assert.match(rest.text, /^\[Page 2\]\nKey ⟦secret:.*⟧\n\[Page 3\]\nEnd\n$/);
  assert.equal(rest.data, undefined);
  for (const pages of ["4", "0", "3-2", "1,2"])
    await agent.refused("invalid_arguments", "read", { file_path: "a.pdf", pages });
});

test("a long PDF says where to read on, also within a page", async (t) => {
  const page = (lines) =>
    Array.from({ length: lines }, (_, at) => `Line ${at + 1} of the terms of sale`);
  const space = new Space(t, { "a.pdf": pdf([page(40), page(40), page(120)]) });
  const agent = space.model({ settings: { "limits.maxResultChars": 2200 } });
  assert.match(
    (await agent.ok("read", { file_path: "a.pdf" })).shown,
    /pages 1-1 of 3[^]*pages="2-"/,
  );
  const { shown } = await agent.ok("read", { file_path: "a.pdf", pages: "3-" });
  const [, start_line] = /start_line=(\d+)/.exec(shown);
  const next = await agent.ok("read", { file_path: "a.pdf", pages: "3-", start_line });
  assert.ok(next.text.startsWith(`[Page 3]\nLine ${start_line} of`));
});

test("a scan, a damaged PDF and a password each get their own warning, and nothing is printed", async (t) => {
  const hash = `<${"ab".repeat(32)}>`;
  const locked = `/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O${hash}/U${hash}>>`;
  const space = new Space(t, {
    "scan.pdf": pdf([[]]),
    "cut.pdf": pdf([["Text"]]).subarray(0, 90),
    "locked.pdf": pdf([["Text"]], locked),
  });
  const agent = space.process();
  const warning = async (file_path) => (await agent.ok("read", { file_path })).warnings.join();
  assert.match(await warning("scan.pdf"), /Page 1 has no text. A scan/);
  assert.match(await warning("cut.pdf"), /damaged/);
  assert.match(await warning("locked.pdf"), /password/);
});

test("a PDF with any bytes changed is read or called damaged, and shows no credential", async (t) => {
  const token = `ghp_${madeUp(36)}`;
  const whole = pdf([["Terms"], [`Key ${token}`]]);
  const change = fc.tuple(fc.integer({ min: "%PDF-".length, max: whole.length - 1 }), fc.nat(255));
  const space = new Space(t);
  const agent = space.model();
  for (const changes of fc.sample(fc.array(change, { minLength: 1 }), { seed: 7, numRuns: 5 })) {
    const bytes = Buffer.from(whole);
    for (const [at, byte] of changes) bytes[at] = byte;
    space.put("a.pdf", bytes);
    const { shown } = await agent.ok("read", { file_path: "a.pdf" });
    assert.ok(!shown.includes(token), shown);
  }
});

test("an image reaches a model within 2,000 pixels and 1 MB, and a program gets the file", async (t) => {
  const noise = createHash("shake256", { outputLength: 1 << 22 }).digest();
  const files = {
    "small.png": png(20, 10, () => 9),
    "tall.png": png(100, 9000, () => 0),
    "noisy.png": png(1900, 1900, (at) => noise[at]),
  };
  const space = new Space(t, files);
  const client = await connect(space, {});
  const sent = async (file_path) => {
    const { content } = await client.callTool({ name: "read", arguments: { file_path } });
    return { text: content[0].text, ...content[1], bytes: Buffer.from(content[1].data, "base64") };
  };
  assert.deepEqual((await sent("small.png")).bytes, files["small.png"]);
  const tall = await sent("tall.png");
  assert.deepEqual([tall.bytes.readUInt32BE(16), tall.bytes.readUInt32BE(20)], [22, 2000]);
  assert.match(tall.text, /100×9000[^]*scaled to 22×2000/);
  const noisy = await sent("noisy.png");
  assert.ok(noisy.data.length <= 1_000_000);
  assert.equal(noisy.mimeType, "image/jpeg");
  const { data } = await space.agent().ok("read", { file_path: "tall.png" });
  assert.equal(data, files["tall.png"].toString("base64"));
});

test("a broken image is described, and one that unpacks to gigabytes is refused", async (t) => {
  const files = {
    "cut.png": png(300, 300, (at) => at * at).subarray(0, 200),
    "bomb.png": png(60_000, 60_000),
  };
  const agent = new Space(t, files).model();
  const broken = await agent.ok("read", { file_path: "cut.png" });
  assert.deepEqual(broken.images, []);
  assert.match(broken.shown, /300×300[^]*damaged/);
  await agent.refused("too_large", "read", { file_path: "bomb.png" });
});
