/** `npm run fuzz -- [SECONDS] [TARGET…]`: runs each fuzz target for that long, by default a minute. */

import { mkdirSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { CACHE } from "../setup/cache.js";
import { install, setUpRust } from "../setup/rust.js";
import { ask, attempt, run, say, Stop } from "../shell.js";

const INPUTS = resolve("rust-core/tests/fuzzed");
// Without a sanitizer, stable Rust will do.
const BUILD = [
  "--fuzz-dir=rust-core/fuzz",
  "--sanitizer=none",
  "--features=link",
  "--debug-assertions",
  "--codegen-units=8",
];
const QUICK = { CARGO_PROFILE_RELEASE_LTO: "off" };

const [seconds = "60", ...wanted] = process.argv.slice(3);
const targets = readdirSync(INPUTS);
if (!/^\d+$/.test(seconds) || wanted.some((name) => !targets.includes(name)))
  throw new Stop(`Give a number of seconds, and then any of: ${targets.join(", ")}.`);
setUpRust();
if (ask("cargo", ["fuzz", "--version"]) === undefined) install("cargo-fuzz", "cargo-fuzz", "0.13.2");
run("cargo", ["fuzz", "build", ...BUILD], QUICK);
const failed = (wanted.length > 0 ? wanted : targets).filter((target) => {
  say(`Fuzzing ${target}`);
  const [corpus, kept] = [join(CACHE, "corpus", target), join(INPUTS, target)];
  mkdirSync(corpus, { recursive: true });
  const options = [
    `-max_total_time=${seconds}`,
    "-max_len=600",
    "-timeout=10",
    "-verbosity=0",
    "-print_funcs=0",
    "-print_final_stats=1",
    `-artifact_prefix=${kept}/`,
  ];
  return !attempt("cargo", ["fuzz", "run", ...BUILD, "fuzz", corpus, kept, "--", ...options], {
    ...QUICK,
    CORDON_TARGET: target,
  });
});
if (failed.length > 0)
  throw new Stop(
    `There are findings for ${failed.join(", ")}. They are now tests, in rust-core/tests/fuzzed: name each for its fault.`,
  );
