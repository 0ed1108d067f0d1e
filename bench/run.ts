/** What `run` adds to a command: beside other sandboxes, beside none, and on a large tree. */

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { setUpBubblewrap } from "../scripts/setup/bubblewrap.js";
import { setUpLinuxTree } from "../scripts/setup/peers.js";
import { PROJECTS, setUpProject } from "../scripts/setup/projects.js";
import { compare, median, report, timed } from "./measure.js";
import { Cordon, SandboxRuntime } from "./programs.js";

const FOLDERS = 500;
const FILES_IN_EACH = 10;
/** After this long a file's stamp is trusted. */
const SETTLING_MS = 1100;
const BARE_SANDBOX = "--unshare-all --ro-bind / / --dev /dev --proc /proc".split(" ");

export async function benchRun(scratch: string): Promise<void> {
  setUpBubblewrap();
  const start = (root: string) => new Cordon(root, join(scratch, "run-state"), ["--allow", "run"]);
  await besideSandboxes(makeProject(join(scratch, "run")), start);
  for (const project of Object.values(PROJECTS)) {
    const cwd = setUpProject(project);
    const cordon = start(cwd);
    await compare({
      work: `The tests of ${project.name}`,
      peer: "no sandbox",
      aim: 1.1,
      rounds: 5,
      cordon: () => run(cordon, project.test),
      other: () => assert.equal(spawnSync("bash", ["-c", project.test], { cwd }).status, 0),
    });
    cordon.stop();
  }
  await onLinuxTree(start(setUpLinuxTree()));
}

async function besideSandboxes(root: string, start: (root: string) => Cordon): Promise<void> {
  const cordon = start(root);
  const peer = new SandboxRuntime(root);
  await setTimeout(SETTLING_MS);
  await run(cordon, "true");
  await cordon.rest();
  const ours = { work: "`run true` in 5,000 files", rounds: 40, cordon: () => run(cordon, "true") };
  await compare({
    ...ours,
    peer: "a bare `bwrap`",
    aim: 3,
    other: () => execFileSync("bwrap", [...BARE_SANDBOX, "true"]),
  });
  await compare({
    ...ours,
    work: "The same",
    peer: "sandbox-runtime",
    aim: 1,
    other: async () => assert.equal(await peer.run("true"), 0),
  });
  cordon.stop();
  peer.stop();
}

async function onLinuxTree(cordon: Cordon): Promise<void> {
  const times = [];
  for (let round = 0; round < 6; round++) {
    const { time } = await timed(() => run(cordon, "true"));
    times.push(time);
    await cordon.rest();
  }
  report("`run true` in Linux, the first", (times[0] ?? NaN) / 1000, "s");
  report("`run true` in Linux, a later one", median(times.slice(1)), "ms");
  cordon.stop();
}

async function run(cordon: Cordon, command: string): Promise<void> {
  const result = await cordon.ok("run", { command });
  assert.equal(result.exit_code, 0, result.output);
  assert.doesNotMatch(result.warnings?.join() ?? "", /This command can't be undone/);
}

function makeProject(root: string): string {
  for (let folder = 0; folder < FOLDERS; folder++) {
    const path = join(root, "src", `area${folder % 20}`, `part${folder}`);
    mkdirSync(path, { recursive: true });
    for (let file = 0; file < FILES_IN_EACH; file++)
      writeFileSync(
        join(path, `file${file}.js`),
        `export const n = ${folder}${file};\n`.repeat(150),
      );
  }
  writeFileSync(join(root, ".env"), "PORT=3000\n");
  writeFileSync(join(root, ".gitignore"), ".env\nnode_modules\n");
  execFileSync("sh", ["-c", "git init --quiet && git add --all"], { cwd: root });
  return root;
}
