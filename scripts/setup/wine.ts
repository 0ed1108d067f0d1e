/** The Windows build of Node, and the Wine that runs it. */

import { join } from "node:path";
import { attempt, findOnPath, Stop } from "../shell.js";
import { fromCondaForge, provide } from "./cache.js";

export interface WindowsNode {
  program: string;
  /** What `wine` needs to run it. */
  env: NodeJS.ProcessEnv;
}

export function setUpWindowsNode(): WindowsNode {
  if (!findOnPath("wine"))
    throw new Stop("This needs Wine. Install it with: sudo apt install wine wine64");
  const node = fromCondaForge("conda-node-22-windows", ["--platform=win-64", "nodejs=22"]);
  if (!node)
    throw new Stop("The Windows build of Node comes from conda-forge. Install micromamba.");
  const envFor = (prefix: string) => ({ WINEPREFIX: prefix, WINEDEBUG: "-all" });
  // Node does not start on the older Windows that Wine plays by default.
  const prefix = provide("wine-prefix", "Setting Wine up as Windows 10", (folder) =>
    attempt("wine", ["winecfg", "-v", "win10"], envFor(folder)),
  );
  if (!prefix) throw new Stop("Wine could not be set up.");
  return { program: join(node, "node.exe"), env: envFor(prefix) };
}
