/** The licences of all that `dist` holds of other people's work, gathered from the packages themselves. */

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { WASM_TARGET } from "./setup/rust.js";
import { Stop } from "./shell.js";

interface Work {
  name: string;
  version: string;
  license?: string | null;
  /** Where its source is, which the Mozilla Public License has to be told. */
  repository?: string | { url: string } | null;
  folder: string;
}

interface Metadata {
  packages: (Work & { id: string; manifest_path: string; targets: { kind: string[] }[] })[];
  resolve: { root: string; nodes: { id: string; deps: { pkg: string; dep_kinds: { kind: string | null }[] }[] }[] };
}

const PREFACE =
  "Cordon includes the following works, each under its own licence, and Rust's standard library (MIT OR Apache-2.0).";

/** `inputs` are the files that went into `dist`. Works with the same licence text share one copy of it. */
export function notices(inputs: string[]): string {
  const byText = new Map<string, string[]>();
  for (const { name, version, license, repository, folder } of [...packagesOf(inputs), ...crates()]) {
    if (!license) throw new Stop(`${name} names no licence, so it cannot be shipped.`);
    const files = readdirSync(folder, { withFileTypes: true }).filter(
      (entry) => entry.isFile() && /^(licen[cs]e|copying|copyright|notice)/i.test(entry.name),
    );
    const text = files.map((file) => readFileSync(join(folder, file.name), "utf8").trim()).join("\n\n");
    const source = typeof repository === "string" ? repository : repository?.url;
    byText.set(text, [...(byText.get(text) ?? []), `${name} ${version} (${license}) ${source ?? ""}`.trim()]);
  }
  const parts = [...byText].map(
    ([text, works]) => `${works.join("\n")}\n\n${text || "These packages hold no text of the licence that they name."}`,
  );
  return `${[PREFACE, ...parts].join(`\n\n${"=".repeat(100)}\n\n`)}\n`;
}

function packagesOf(inputs: string[]): Work[] {
  const folders = inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []);
  return [...new Set(folders)]
    .sort()
    .map((folder) => ({ ...(JSON.parse(readFileSync(join(folder, "package.json"), "utf8")) as Work), folder }));
}

/** Those that are linked into the core: no macros, and nothing that only builds or tests it. */
function crates(): Work[] {
  const args = ["--locked", "--format-version=1", "--manifest-path=rust-core/Cargo.toml"];
  const { packages, resolve } = JSON.parse(
    execFileSync("cargo", ["metadata", ...args, `--filter-platform=${WASM_TARGET}`], {
      encoding: "utf8",
      maxBuffer: 2 ** 26,
    }),
  ) as Metadata;
  const isMacro = (id: string) =>
    packages.some((crate) => crate.id === id && crate.targets.some(({ kind }) => kind.includes("proc-macro")));
  const linked = new Set([resolve.root]);
  for (const id of linked) {
    for (const { pkg, dep_kinds } of resolve.nodes.find((node) => node.id === id)?.deps ?? [])
      if (dep_kinds.some(({ kind }) => kind === null) && !isMacro(pkg)) linked.add(pkg);
  }
  return packages
    .filter(({ id }) => id !== resolve.root && linked.has(id))
    .map((crate) => ({ ...crate, folder: dirname(crate.manifest_path) }));
}
