/** What the tests and the benchmark set Cordon beside. */

import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { attempt, findOnPath, Stop } from "../shell.js";
import { fromCondaForge, provide } from "./cache.js";

const LINUX = "linux-source-6.1";

export function setUpRipgrep(): string {
  const compiled = () =>
    provide("ripgrep", "Compiling ripgrep", (root) => attempt("cargo", ["install", "ripgrep", "--root", root]));
  const found = findOnPath("rg");
  if (found) return found;
  const folder = fromCondaForge("conda-ripgrep", ["ripgrep"]) ?? compiled();
  if (folder) return join(folder, "bin", "rg");
  throw new Stop("This needs ripgrep. Install it, so that `rg` is on the path.");
}

/** The MCP conformance suite does not run on Node 20. */
export function setUpRecentNode(): string {
  if (Number.parseInt(process.versions.node) >= 22) return process.execPath;
  const folder = fromCondaForge("conda-node-22", ["nodejs=22"]);
  if (folder) return join(folder, "bin", "node");
  throw new Stop("This needs Node 22 or later. Run it with one, or install micromamba.");
}

/** Debian's package of the kernel's source, or the tree that `CORDON_TREE` names. */
export function setUpLinuxTree(): string {
  const tree = process.env.CORDON_TREE || provide(LINUX, `Getting Debian's ${LINUX}, 1.5 GB unpacked`, unpackLinux);
  if (tree) return tree;
  throw new Stop(`Debian's ${LINUX} could not be had with apt-get. Set CORDON_TREE to a large source tree.`);
}

function unpackLinux(folder: string): boolean {
  mkdirSync(join(folder, "download"), { recursive: true });
  const shell = (script: string) =>
    spawnSync("sh", ["-ec", script], { cwd: join(folder, "download"), stdio: "inherit" }).status === 0;
  const archive = `usr/src/${LINUX}.tar.xz`;
  const fetch = existsSync(`/${archive}`) ? "ln -s /usr usr" : `apt-get download ${LINUX}; dpkg-deb -x *.deb .`;
  if (!shell(`${fetch}; tar -xf ${archive} -C .. --strip-components=1`)) return false;
  rmSync(join(folder, "download"), { recursive: true });
  // Debian ends the top `.gitignore` with a block that ignores everything.
  const ignores = join(folder, ".gitignore");
  writeFileSync(ignores, readFileSync(ignores, "utf8").replace(/#\n# Debian packaging[^]*/, ""));
  return true;
}
