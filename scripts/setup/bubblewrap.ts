/** The sandbox that `run` needs on Linux. */

import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { attempt, findOnPath, putFirstOnPath, Stop } from "../shell.js";
import { fromCondaForge, provide } from "./cache.js";

export function setUpBubblewrap(): void {
  if (!tryToSetUpBubblewrap())
    throw new Stop("This needs bubblewrap. Install it with: sudo apt install bubblewrap");
}

/** Puts it on this process's path, and tells whether it could. Neither way to get it needs root. */
export function tryToSetUpBubblewrap(): boolean {
  if (findOnPath("bwrap")) return true;
  const prefix = fromCondaForge("conda-bubblewrap", ["bubblewrap"]) ?? fromDebian();
  if (prefix) putFirstOnPath(join(prefix, "bin"));
  return prefix !== undefined;
}

function fromDebian(): string | undefined {
  const unpack = (folder: string) => {
    mkdirSync(join(folder, "lists", "partial"), { recursive: true });
    const apt = `apt-get -qq -o Dir::State::Lists="$1/lists" -o Dir::Cache="$1"`;
    const script = `cd "$1"; ${apt} update; ${apt} download bubblewrap; dpkg-deb -x bubblewrap*.deb .`;
    return attempt("sh", ["-ec", script, "sh", folder]);
  };
  const folder = provide("debian-bubblewrap", "Getting Debian's bubblewrap", unpack);
  return folder && join(folder, "usr");
}
