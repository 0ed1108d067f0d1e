/**
 * Whoever started Cordon may have left a file or a socket open to it. On Linux, Node passes that on to
 * each child, where it would be a way out of the sandbox.
 */

import { openSync, readdirSync, readFileSync } from "node:fs";
import { devNull } from "node:os";

const DESCRIPTORS = "/proc/self/fdinfo";
const CLOSES_ON_EXEC = 0o2000000;

let nullDevice: number | undefined;

/**
 * Gives the rest of a child's `stdio`, from `first` on, with the null device in place of all that it
 * would inherit.
 */
export function coverInherited(first: number): (number | "ignore")[] {
  if (process.platform !== "linux") return [];
  const inherited = readdirSync(DESCRIPTORS).map(Number).filter(staysOpen);
  const length = Math.max(0, ...inherited) + 1;
  const cover = (nullDevice ??= openSync(devNull, "r"));
  const all = Array.from({ length }, (_, at) => (inherited.includes(at) ? cover : "ignore"));
  return all.slice(first);
}

function staysOpen(descriptor: number): boolean {
  try {
    const details = readFileSync(`${DESCRIPTORS}/${descriptor}`, "utf8");
    const [, flags = "0"] = /^flags:\s*(\d+)/m.exec(details) ?? [];
    return (Number.parseInt(flags, 8) & CLOSES_ON_EXEC) === 0;
  } catch {
    // It has been closed since it was listed.
    return false;
  }
}
