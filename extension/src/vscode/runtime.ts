/** The Node with which another agent is to start the extension's own copy of Cordon. */

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { stableNodePath } from "../engine/machine.js";
import { OLDEST_NODE } from "../version.js";

const PATIENCE_MS = 10_000;

/**
 * The one on the path outlasts an update of the editor. The editor's own serves where it is a plain
 * Node, as on a server.
 */
export async function findNode(): Promise<string> {
  const script = "[process.versions.node, process.execPath].join('\\n')";
  const asked = promisify(execFile)("node", ["--print", script], { timeout: PATIENCE_MS });
  const { stdout } = await asked.catch(() => ({ stdout: "" }));
  const [version = "", path] = stdout.trim().split(/\r?\n/);
  const isRecent = version.localeCompare(OLDEST_NODE, "en", { numeric: true }) >= 0;
  if (path !== undefined && isRecent) return stableNodePath(path);
  if (process.versions.electron === undefined) return process.execPath;
  const found = path === undefined ? "none is on the path" : `the one on the path is ${version}`;
  throw new Error(
    `Other agents start Cordon with Node ${OLDEST_NODE} or later, and ${found}. Install it, restart the editor, and try again.`,
  );
}
