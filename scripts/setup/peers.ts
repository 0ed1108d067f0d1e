/** What the tests and the benchmark set Cordon beside. */

import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, delimiter, dirname, join } from "node:path";
import { attempt, findOnPath, Stop } from "../shell.js";
import { fromCondaForge, provide } from "./cache.js";

const LINUX = "linux-source-6.1";
const SANDBOX_RUNTIME = "@anthropic-ai/sandbox-runtime";

export function setUpRipgrep(): string {
  const found = findOnPath("rg");
  if (found) return found;
  const compile = (root: string) =>
    attempt("cargo", ["install", "ripgrep", "--locked", "--root", root]);
  const folder =
    fromCondaForge("conda-ripgrep", ["ripgrep"]) ??
    provide("ripgrep", "Compiling ripgrep", compile);
  if (folder) return join(folder, "bin", "rg");
  throw new Stop("This needs ripgrep. Install it, so that `rg` is on the path.");
}

export function setUpGitleaks(): string {
  const found = findOnPath("gitleaks");
  if (found) return found;
  throw new Stop("This needs gitleaks on the path. Debian has it from version 13.");
}

export function setUpDetectSecrets(): string {
  const install = (folder: string) =>
    attempt("python3", ["-m", "venv", folder]) &&
    attempt(join(folder, "bin", "pip"), ["install", "--quiet", "detect-secrets"]);
  const folder = provide("detect-secrets", "Installing detect-secrets", install);
  if (folder) return join(folder, "bin", "detect-secrets");
  throw new Stop("This needs Python 3 with `venv`, to install detect-secrets.");
}

/** Gives the library's script, and a search path with the programs that it needs. */
export function setUpSandboxRuntime(): { library: string; path: string } {
  const folder = fromNpm(SANDBOX_RUNTIME, "0.0.84");
  const fromConda = () => fromCondaForge("conda-socat", ["socat"])?.concat("/bin/socat");
  const socat = findOnPath("socat") ?? fromConda();
  if (!socat) throw new Stop("This needs socat.");
  const path = [dirname(socat), dirname(setUpRipgrep()), process.env.PATH].join(delimiter);
  return { library: join(folder, "node_modules", SANDBOX_RUNTIME, "dist/index.js"), path };
}

/** Gives the folder that it is installed in. */
export function setUpFff(): string {
  return fromNpm("@ff-labs/fff-node", "0.11.0");
}

function fromNpm(name: string, version: string): string {
  const wanted = `${name}@${version}`;
  const install = (folder: string) =>
    attempt("npm", ["install", "--silent", "--ignore-scripts", "--prefix", folder, wanted]);
  const folder = provide(`${basename(name)}-${version}`, `Installing ${name}`, install);
  if (folder) return folder;
  throw new Stop(`This needs ${wanted}, which npm could not install.`);
}

/** Gives a Node for the peers that do not run on Node 20. */
export function setUpRecentNode(): string {
  if (Number.parseInt(process.versions.node) >= 22) return process.execPath;
  const folder = fromCondaForge("conda-node-22", ["nodejs=22"]);
  if (folder) return join(folder, "bin", "node");
  throw new Stop("This needs Node 22 or later. Run it with one, or install micromamba.");
}

/** Gives Debian's package of the kernel's source, or the tree that `CORDON_TREE` names. */
export function setUpLinuxTree(): string {
  const tree =
    process.env.CORDON_TREE ||
    provide(LINUX, `Getting Debian's ${LINUX}, 1.5 GB unpacked`, unpackLinux);
  if (tree) return tree;
  throw new Stop(
    `Debian's ${LINUX} could not be had with apt-get. Set CORDON_TREE to a large source tree.`,
  );
}

function unpackLinux(folder: string): boolean {
  const download = join(folder, "download");
  mkdirSync(download, { recursive: true });
  const archive = `usr/src/${LINUX}.tar.xz`;
  const fetch = existsSync(`/${archive}`)
    ? "ln -s /usr usr"
    : `apt-get download ${LINUX}; dpkg-deb -x *.deb .`;
  const script = `${fetch}; tar -xf ${archive} -C .. --strip-components=1`;
  const { status } = spawnSync("sh", ["-ec", script], { cwd: download, stdio: "inherit" });
  if (status !== 0) return false;
  rmSync(download, { recursive: true });
  // Debian ends the top `.gitignore` with a block that ignores everything.
  const ignores = join(folder, ".gitignore");
  writeFileSync(ignores, readFileSync(ignores, "utf8").replace(/#\n# Debian packaging[^]*/, ""));
  return true;
}
