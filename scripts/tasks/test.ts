/** `npm test`: every check, or with `-- NAME…` only those stages. */

import { readdirSync } from "node:fs";
import { build, pack } from "../build.js";
import { setUpBrowser, setUpEditor } from "../setup/editor.js";
import { setUpRust, WASM_TARGET } from "../setup/rust.js";
import { run, runPackage, say, Stop } from "../shell.js";

const STAGES: Record<string, () => void | Promise<void>> = {
  lint() {
    say("Checking format and lints");
    run("cargo", ["fmt", "--all", "--check"]);
    run("cargo", ["clippy", "--locked", "--quiet", "--workspace", "--all-targets", "--", "--deny", "warnings"]);
    run("cargo", ["clippy", "--locked", "--quiet", "--target", WASM_TARGET, "--", "--deny", "warnings"]);
    runPackage("prettier/bin/prettier.cjs", ["--check", "--log-level", "warn", "."]);
    runPackage("eslint/bin/eslint.js", ["--max-warnings", "0"]);
    for (const project of [".", "webview"]) runPackage("typescript/bin/tsc", ["--project", project]);
  },
  rust() {
    say("Testing the core on an in-memory disk");
    run("cargo", ["test", "--locked", "--quiet"]);
  },
  engine() {
    say("Testing the engine on real disk");
    runTestsIn("test/engine");
  },
  async editor() {
    await pack();
    if ((await setUpEditor()).kind === "server") setUpBrowser();
    say("Testing in VS Code");
    runTestsIn("test/editor");
  },
  install() {
    say("Installing the last commit from its git URL");
    runTestsIn("test/install");
  },
};

/** These take minutes each, and only run when they are named. */
const SLOW = ["install"];

function runTestsIn(folder: string): void {
  const files = readdirSync(folder).filter((name) => name.endsWith(".test.js"));
  run(process.execPath, [
    "--import",
    "tsx",
    "--test",
    "--test-concurrency=1",
    "--test-reporter=spec",
    ...files.map((name) => `${folder}/${name}`),
  ]);
}

const wanted = process.argv.slice(3);
const unknown = wanted.find((name) => !(name in STAGES));
if (unknown) throw new Stop(`There is no stage "${unknown}". The stages are: ${Object.keys(STAGES).join(", ")}.`);
setUpRust({ withLinters: true });
await build();
for (const [name, stage] of Object.entries(STAGES))
  if (wanted.length === 0 ? !SLOW.includes(name) : wanted.includes(name)) await stage();
say("All checks passed");
