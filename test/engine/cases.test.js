/**
 * Runs the cases in `test/cases`, whose README gives their form, through the WebAssembly build on
 * real disk.
 */

import assert from "node:assert/strict";
import * as fs from "node:fs";
import { basename } from "node:path";
import { describe, test } from "node:test";
import { parse } from "yaml";
import { IS_WINE, Space, withSlashes } from "../support/space.js";

const CHECKS = ["fails", "gives", "says", "hides", "as"];
const OTHER_PLATFORM = process.platform === "win32" ? "unix" : "windows";

/** Some cases spell out the in-memory disk's drive, and some need what Wine lacks. */
const cannotRun = (json) =>
  json.includes("c%3A/base") || (IS_WINE && /"link":|"to":"A\.txt"/.test(json));

for (const file of fs.readdirSync("test/cases").filter((name) => name.endsWith(".yaml"))) {
  const cases = parse(fs.readFileSync(`test/cases/${file}`, "utf8")).filter(
    ({ only }) => only !== OTHER_PLATFORM,
  );

  describe(file, () =>
    cases.forEach((one) =>
      test(one.name, { skip: cannotRun(JSON.stringify(one)) }, (context) =>
        run(new Space(context), one),
      ),
    ),
  );
}

async function run(
  space,
  { files = {}, roots = [""], settings = {}, grants = ["write"], trusted = true, steps },
) {
  const named = {};
  const expand = (value) => expanded(value, space, named);
  put(space, expand(files));
  const engine = space.engine({
    ...expand({ settings, grants, trusted }),
    roots: roots.map((root) => ({ path: space.path(root) })),
  });
  for (const written of steps) {
    const step = expand(written);
    const [action, args] = Object.entries(step).find(([key]) => !CHECKS.includes(key));
    if (action === "put") put(space, args);
    else if (action === "holds") holds(space, args);
    else
      named[step.as] = await call(
        space,
        engine,
        action === "request" ? args : JSON.stringify({ tool: action, args }),
        step,
      );
  }
}

async function call(space, engine, request, { fails, gives = {}, says = [], hides = [] }) {
  const before = space.snapshot();
  const { result, text } = await engine.call(request, { format: "text" });
  const all = `${JSON.stringify(result)}\n${text.join("")}`;
  const about = `${request.slice(0, 300)} gave ${all.slice(0, 1500)}`;
  assert.equal(result.code, fails, about);
  if (!result.success)
    assert.deepEqual(space.snapshot(), before, `a failure changed a file: ${about}`);
  assert.ok(
    request.includes(basename(space.base)) || !all.includes(basename(space.base)),
    `an absolute path is shown: ${about}`,
  );
  assert.ok(has(result, gives), `wanted ${JSON.stringify(gives).slice(0, 500)}: ${about}`);
  for (const part of [says].flat()) assert.ok(all.includes(part), `lacks ${part}: ${about}`);
  for (const part of [hides].flat()) assert.ok(!all.includes(part), `shows ${part}: ${about}`);
  return result;
}

function put(space, files) {
  for (const [name, file] of Object.entries(files)) {
    const path = space.place(name);
    if (file === null) fs.rmSync(path);
    else if (file.hard_link) fs.linkSync(space.path(file.hard_link), path);
    else if (Object.hasOwn(file, "link")) fs.symlinkSync(file.link, path);
    else if (Object.hasOwn(file, "folder")) fs.mkdirSync(path, { recursive: true });
    else fs.writeFileSync(path, bytesOf(file));
  }
}

function holds(space, files) {
  for (const [name, file] of Object.entries(files)) {
    const path = space.path(name);
    if (file === null) assert.throws(() => fs.lstatSync(path), `${name} exists`);
    else if (Object.hasOwn(file, "link")) assert.equal(fs.readlinkSync(path), file.link);
    else if (Object.hasOwn(file, "folder")) assert.ok(fs.lstatSync(path).isDirectory());
    else assert.equal(fs.readFileSync(path, "latin1"), bytesOf(file).toString("latin1"), name);
  }
}

function bytesOf(file) {
  if (typeof file === "string") return Buffer.from(file);
  if ("bytes" in file) return Buffer.from(file.bytes, "latin1");
  return "utf16le" in file
    ? Buffer.from(file.utf16le, "utf16le")
    : Buffer.from(file.utf16be, "utf16le").swap16();
}

function expanded(value, space, named) {
  const inner = (part) => expanded(part, space, named);
  if (Array.isArray(value)) return value.map(inner);
  if (typeof value === "object" && value) return Object.fromEntries(inner(Object.entries(value)));
  if (typeof value !== "string") return value;
  const repeat = (_, text, count) =>
    Array.from({ length: count }, (_, index) => text.replaceAll("#", index + 1)).join("");
  return value
    .replaceAll("‹›", "")
    .replaceAll("$ROOT", withSlashes(space.root))
    .replaceAll("$BASE", withSlashes(space.base))
    .replace(/\$([a-z]+)\.([a-z_]+)/g, (_, name, field) => named[name][field])
    .replace(/«(.*?)×(\d+)»/gs, repeat);
}

function has(actual, wanted) {
  if (typeof wanted !== "object" || wanted === null) return (actual ?? null) === wanted;
  if (typeof actual !== "object" || (Array.isArray(wanted) && actual?.length !== wanted.length))
    return false;
  return Object.entries(wanted).every(([key, field]) => has(actual[key], field));
}
