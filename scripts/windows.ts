/** Runs tests with the Windows build of Node, under Wine. */

import { spawnSync } from "node:child_process";
import { closeSync, openSync, readFileSync } from "node:fs";
import * as esbuild from "esbuild";
import { setUpWindowsNode } from "./setup/wine.js";
import { Stop } from "./shell.js";

const FOLDER = "build/windows";

/** `names` are those of test files, from `test` and without their ending. */
export async function testUnderWine(names: string[]): Promise<void> {
  const { program, env } = setUpWindowsNode();
  // The loader for TypeScript would need its own Windows build.
  await esbuild.build({
    entryPoints: names.map((name) => `test/${name}.test.js`),
    outbase: "test",
    outdir: FOLDER,
    bundle: true,
    packages: "external",
    platform: "node",
    format: "esm",
  });
  const files = names.map((name) => `${FOLDER}/${name}.test.js`);
  const args = [program, "--test", "--test-concurrency=1", "--test-reporter=spec", ...files];

  // Node under Wine cannot write to a Unix pipe.
  const report = `${FOLDER}/report.txt`;
  const output = openSync(report, "w");
  const { status } = spawnSync("wine", args, {
    stdio: ["ignore", output, output],
    env: { ...process.env, ...env },
  });
  closeSync(output);
  process.stdout.write(readFileSync(report));
  if (status !== 0) throw new Stop("Tests failed under Wine.");
}
