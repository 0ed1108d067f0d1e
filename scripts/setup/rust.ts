/** Finds or installs the Rust tools: what the machine has first, then rustup, then conda-forge. */

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ask, attempt, putFirstOnPath, say, Stop } from "../shell.js";
import { cached, fromCondaForge, provide } from "./cache.js";

export const WASM_TARGET = "wasm32-unknown-unknown";
const CONDA_NAME = "conda-rust-1.96";
const CONDA_PACKAGES = ["rust=1.96", `rust-std-${WASM_TARGET}=1.96`, "wasm-pack"];
const OLDEST_RUST = Number(/rust-version = "1\.(\d+)"/.exec(readFileSync("rust-core/Cargo.toml", "utf8"))?.[1]);

/** Leaves cargo with the wasm32 target, wasm-pack and wasm-bindgen on this process's path. */
export function setUpRust({ withLinters = false } = {}): void {
  const isReady = () => isRecent() && hasTarget() && (!withLinters || hasLinters());
  if (!isReady() && (cached(CONDA_NAME) || !(addWithRustup() && isReady()))) {
    const environment = fromCondaForge(CONDA_NAME, CONDA_PACKAGES);
    if (environment) putFirstOnPath(join(environment, process.platform === "win32" ? "Library/bin" : "bin"));
    if (!isReady()) {
      throw new Stop(
        `Cordon needs Rust 1.${OLDEST_RUST} or later with the ${WASM_TARGET} target, clippy and rustfmt. Install rustup and run\n` +
          `  rustup update && rustup target add ${WASM_TARGET} && rustup component add clippy rustfmt\n` +
          "or install micromamba, with which set-up fetches them itself.",
      );
    }
  }
  if (ask("wasm-pack", ["--version"]) === undefined) install("wasm-pack", "wasm-pack", "0.14.0");
  // The generator has to be of exactly the library's version.
  const version = /name = "wasm-bindgen"\s+version = "(.+)"/.exec(readFileSync("Cargo.lock", "utf8"))?.[1] ?? "";
  if (ask("wasm-bindgen", ["--version"])?.split(" ")[1] !== version)
    install("wasm-bindgen-cli", "wasm-bindgen", version);
}

function isRecent(): boolean {
  return Number(/^rustc 1\.(\d+)/.exec(ask("rustc", ["--version"]) ?? "")?.[1]) >= OLDEST_RUST;
}

function hasTarget(): boolean {
  return existsSync(ask("rustc", ["--print", "target-libdir", "--target", WASM_TARGET]) ?? "");
}

function hasLinters(): boolean {
  return ["clippy", "fmt"].every((command) => ask("cargo", [command, "--version"]) !== undefined);
}

function addWithRustup(): boolean {
  if (!isRecent() || ask("rustup", ["--version"]) === undefined) return false;
  say(`Adding ${WASM_TARGET}, clippy and rustfmt with rustup`);
  const isAdded =
    ask("rustup", ["target", "add", WASM_TARGET]) !== undefined &&
    ask("rustup", ["component", "add", "clippy", "rustfmt"]) !== undefined;
  if (!isAdded) say("rustup could not download them");
  return isAdded;
}

/** Leaves a crate's program on this process's path. */
export function install(crate: string, program: string, version: string): void {
  const compile = (root: string, ...flags: string[]) =>
    // Light optimisation compiles much sooner, and the tool runs for a second at most.
    attempt("cargo", ["install", crate, "--version", version, "--bin", program, "--root", root, ...flags], {
      CARGO_PROFILE_RELEASE_OPT_LEVEL: "1",
    });
  const folder = provide(
    `${program}-${version}`,
    `Compiling ${program} ${version}, which takes a few minutes`,
    (root) => {
      // The newest dependencies may need a newer Rust, and a mirror may lack those of the crate's lock file.
      if (compile(root, "--locked")) return true;
      say(`Trying ${program} with the newest dependencies, in place of those that it was released with`);
      return compile(root);
    },
  );
  if (!folder)
    throw new Stop(`Cordon needs ${program}. Install it with\n  cargo install ${crate} --version ${version} --locked`);
  putFirstOnPath(join(folder, "bin"));
}
