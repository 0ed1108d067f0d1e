/** An editor that takes VS Code's extensions, and has no chat and no language models. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { test } from "node:test";
import { compileFunction } from "node:vm";

/** Stands for any object, class or function of the API, and notes what is called. */
function anything(calls, path = "") {
  const parts = (_, name) => {
    if (name === Symbol.toPrimitive) return () => path;
    if (name === Symbol.iterator) return () => [].values();
    return anything(calls, `${path}.${name}`);
  };
  const call = (_, __, [first]) => {
    calls.push(`${path} ${typeof first === "string" ? first : ""}`);
    return anything(calls, path);
  };
  return new Proxy(function () {}, {
    get: parts,
    set: () => true,
    apply: call,
    construct: () => anything(calls, path),
  });
}

test("it still gets the panel and the rules' commands", (t) => {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const calls = [];
  const source = readFileSync("dist/extension.cjs", "utf8");
  const used = new Set([...source.matchAll(/\bvscode\d*\.(\w+)/g)].map(([, name]) => name));
  const present = [...used].filter((name) => !/^(lm|chat|Chat|LanguageModel)/.test(name));
  const vscode = Object.fromEntries(present.map((name) => [name, anything(calls, name)]));
  const builtIn = createRequire(import.meta.url);
  const threads = { Worker: anything([]) };
  const modules = { vscode, "node:worker_threads": threads };
  const module = { exports: {} };
  compileFunction(source, ["require", "module"])((name) => modules[name] ?? builtIn(name), module);
  const context = Object.create(anything(calls, "context"), { asAbsolutePath: { value: resolve } });

  assert.equal(typeof module.exports.activate(context).call, "function");
  assert.ok(calls.includes("window.registerWebviewViewProvider cordon.panel"));
  assert.ok(calls.includes("commands.registerCommand cordon.hide"));
});
