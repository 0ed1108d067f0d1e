/** `npm test`: every check, or with `-- NAME…` only those stages. */

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { build, pack } from "../build.js";
import { CORE_ENV, coreOptions } from "../core.js";
import { setUpBrowser, setUpEditor } from "../setup/editor.js";
import { setUpAgents, setUpPowerShell } from "../setup/agents.js";
import { setUpRipgrep } from "../setup/peers.js";
import { setUpBubblewrap } from "../setup/bubblewrap.js";
import { setUpRust } from "../setup/rust.js";
import { say, start, startInBackground, Stop, together } from "../shell.js";
import { testUnderWine } from "../windows.js";

interface Running {
  /** How many files run side by side. */
  atOnce?: number;
  /** A program that runs Node, with its arguments. */
  wrapper?: string[];
}

/** These run one after another, since they watch the clock and start processes of their own. */
const IN_TURN = {
  engine: testEngine,
  editor: testEditor,
  install: testInstall,
  projects: testProjects,
  agents: testAgents,
  windows: testWindows,
};
/** These mostly compile, and do so on the processor time that the others leave. */
const IN_BACKGROUND = { rust: testRust, lint };
/** These take minutes each, and only run when they are named. */
const SLOW = ["install", "projects", "agents", "windows"];
const RUST_FOLDERS = ["rust-core", "scripts"];

const names = Object.keys({ ...IN_TURN, ...IN_BACKGROUND });
const named = process.argv.slice(3);
const unknown = named.find((name) => !names.includes(name));
if (unknown) throw new Stop(`There is no stage "${unknown}". The stages are: ${names.join(", ")}.`);
const wanted = named.length > 0 ? named : names.filter((name) => !SLOW.includes(name));

setUpRust({ withLinters: true });
if (process.platform === "linux") setUpBubblewrap();
await build("quick");
await together(...wantedOf(IN_BACKGROUND), async () => {
  for (const stage of wantedOf(IN_TURN)) await stage();
});
say("All checks passed");

function wantedOf(stages: Record<string, () => Promise<void>>): (() => Promise<void>)[] {
  const entries = Object.entries(stages).filter(([name]) => wanted.includes(name));
  return entries.map(([, stage]) => stage);
}

async function testEngine(): Promise<void> {
  say("Testing the engine on real disk");
  const alone = ["test/engine/watch.test.js", "test/engine/run-survey.test.js"];
  const others = testsIn("test/engine").filter((file) => !alone.includes(file));
  await runTests(others, { atOnce: 3 });
  // These count on the user's share of the system's watches, which is one for all processes.
  await runTests(alone);
}

async function testRust(): Promise<void> {
  say("Testing the core on an in-memory disk");
  // With `--workspace` the macros get the features that they have under clippy, and are compiled
  // once.
  await startInBackground("cargo", ["test", "--locked", "--quiet", "--workspace"]);
}

async function lint(): Promise<void> {
  say("Checking format and lints");
  await together(lintRust, lintTypeScript);
}

async function lintRust(): Promise<void> {
  // By name, since `cargo fmt` does not find a module that a macro declares.
  await startInBackground("rustfmt", ["--check", "--edition=2024", ...rustFiles()]);
  const strictly = ["--", "--deny", "warnings"];
  const native = ["--locked", "--workspace", "--all-targets"];
  await startInBackground("cargo", ["clippy", "--quiet", ...native, ...strictly]);
  // In the build's profile, the macros are compiled already.
  const webAssembly = ["--profile=quick", ...coreOptions()];
  await startInBackground("cargo", ["clippy", "--quiet", ...webAssembly, ...strictly], CORE_ENV);
}

/** Gives every Rust file, also one that git has not been told of yet. */
function rustFiles(): string[] {
  return RUST_FOLDERS.flatMap((folder) => {
    const paths = readdirSync(folder, { recursive: true, encoding: "utf8" });
    return paths.filter((path) => path.endsWith(".rs")).map((path) => join(folder, path));
  });
}

async function lintTypeScript(): Promise<void> {
  const cached = ["--cache", "--cache-strategy=content"];
  await runPackage("prettier/bin/prettier.cjs", ["--check", ...cached, "--log-level=warn", "."]);
  // ESLint's cache would miss a fault that comes from the types of another file.
  await runPackage("eslint/bin/eslint.js", ["--max-warnings", "0"]);
  for (const project of [".", "webview"]) {
    const incremental = ["--incremental", "--tsBuildInfoFile", join("build", project, "tsc.json")];
    await runPackage("typescript/bin/tsc", ["--project", project, ...incremental]);
  }
}

function runPackage(script: string, args: string[]): Promise<void> {
  return startInBackground(process.execPath, [join("node_modules", script), ...args]);
}

async function testEditor(): Promise<void> {
  await pack();
  const editor = await setUpEditor();
  if (editor.kind === "server") setUpBrowser();
  say("Testing in VS Code");
  // Windows on a desktop would take the focus from each other.
  await runTests(testsIn("test/editor"), { atOnce: editor.kind === "server" ? 2 : 1 });
}

async function testInstall(): Promise<void> {
  say("Installing the last commit from its git URL");
  await runTests(testsIn("test/install"));
}

async function testProjects(): Promise<void> {
  say("Running real projects' tests in the sandbox");
  await runTests(testsIn("test/projects"));
}

/** The agents get a network with loopback alone, so all that they need is fetched first. */
async function testAgents(): Promise<void> {
  if (process.platform !== "linux") throw new Stop("The stage agents needs Linux.");
  setUpAgents();
  setUpPowerShell();
  setUpRipgrep();
  say("Driving five real agents with a scripted model");
  const wrapper = ["bwrap", "--dev-bind", "/", "/", "--unshare-net", "--die-with-parent"];
  await runTests(testsIn("test/agents"), { wrapper });
}

/** These are the engine's tests of the disk. Most others need git, a Unix shell or a network. */
function testWindows(): Promise<void> {
  say("Testing with the Windows build of Node, under Wine");
  const ofEngine = ["cases", "disk", "settings"].map((name) => `engine/${name}`);
  return testUnderWine([...ofEngine, "windows/system"]);
}

function testsIn(folder: string): string[] {
  const names = readdirSync(folder).filter((name) => name.endsWith(".test.js"));
  return names.map((name) => `${folder}/${name}`);
}

function runTests(files: string[], { atOnce = 1, wrapper = [] }: Running = {}): Promise<void> {
  const options = [
    "--import",
    "tsx",
    "--test",
    `--test-concurrency=${atOnce}`,
    "--test-reporter=spec",
  ];
  const [program = "", ...args] = [...wrapper, process.execPath, ...options, ...files];
  return start(program, args);
}
