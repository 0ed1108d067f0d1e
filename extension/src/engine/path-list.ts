/** Many paths cross to and from the core as one text, in which each ends in a NUL. */

export function splitPaths(list: string): string[] {
  return list.split("\0").slice(0, -1);
}

export function joinPaths(paths: string[]): string {
  return paths.map((path) => `${path}\0`).join("");
}
