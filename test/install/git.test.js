import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { test } from "node:test";
import { Space } from "../support/space.js";

test("an install from a git URL builds the command", (t) => {
  const space = new Space(t, { "a.txt": "one\n", "../user/package.json": "{}" });
  execFileSync("npm", ["install", "--no-audit", `git+${pathToFileURL(".")}`], {
    cwd: space.path("../user"),
    stdio: "inherit",
  });
  const options = { cwd: space.root, env: space.env, input: JSON.stringify({ tool: "read", args: { path: "a.txt" } }) };
  assert.equal(
    JSON.parse(execFileSync(space.path("../user/node_modules/.bin/cordon"), ["call"], options)).content,
    "one\n",
  );
});
