/** Builds the core, the bundles and the package. */

import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { createVSIX } from "@vscode/vsce";
import * as esbuild from "esbuild";
import { notices } from "./notices.js";
import { setUpRust } from "./setup/rust.js";
import { run, say, Stop } from "./shell.js";

export const PACKAGE = "cordon.vsix";
const MANIFEST = JSON.parse(readFileSync("package.json", "utf8")) as { version: string; engines: { node: string } };
const MOST_PACKAGE_BYTES = 15_000_000;

/** What is loaded on demand is a script of its own, and each script is one file, since each file adds to the start. */
const SCRIPTS = [
  "cli/main",
  "engine/worker",
  "engine/job-worker",
  "engine/network",
  "engine/parsers",
  "mcp/stdio",
  "mcp/http",
];

const onDemand: esbuild.Plugin = {
  name: "on-demand",
  setup(build) {
    build.onResolve({ filter: /^\./ }, ({ path, kind, importer }) =>
      kind === "dynamic-import" && !importer.includes("node_modules")
        ? { path: `./${basename(path)}`, external: true }
        : undefined,
    );
  },
};

export async function build(): Promise<void> {
  await buildCore();
  await bundle();
}

export async function buildCore(): Promise<void> {
  setUpRust();
  say("Compiling the Rust core to WebAssembly");
  const output = ["--target", "web", "--out-dir", "../build/core", "--no-pack"];
  run("wasm-pack", ["--log-level", "warn", "build", "rust-core", "--mode", "no-install", ...output, "--", "--locked"]);
  // The bindings hold one instance for good. As a function, they can start another after a trap.
  const { code } = await esbuild.transform(readFileSync("build/core/cordon_core.js"), {
    format: "iife",
    globalName: "core",
    logLevel: "error",
  });
  writeFileSync("build/core/factory.js", `export default function bindings() {\n${code}return core;\n}\n`);
  writeFileSync("build/core/factory.d.ts", 'export default function bindings(): typeof import("./cordon_core.js");\n');
  rmSync("dist", { recursive: true, force: true });
  mkdirSync("dist");
  copyFileSync("build/core/cordon_core_bg.wasm", "dist/cordon_core.wasm");
}

export async function bundle(): Promise<void> {
  say("Bundling the extension, the command line and the panel");
  const oldest = MANIFEST.engines.node.replace(">=", "");
  const define = { CORDON_VERSION: JSON.stringify(MANIFEST.version), CORDON_OLDEST_NODE: JSON.stringify(oldest) };
  const node = {
    define,
    bundle: true,
    platform: "node",
    target: `node${oldest}`,
    // Node takes longer to start its loader of ES modules than the hook takes to decide.
    format: "cjs",
    supported: { "dynamic-import": false },
    metafile: true,
    logLevel: "warning",
  } as const;
  const source = (name: string) => [`extension/src/${name}.ts`];
  const pdfWorker = await esbuild.build({
    entryPoints: ["pdfjs-dist/legacy/build/pdf.worker.mjs"],
    bundle: true,
    minify: true,
    write: false,
    metafile: true,
    logLevel: "error",
  });
  const bundles = await Promise.all([
    esbuild.build({
      ...node,
      entryPoints: SCRIPTS.flatMap(source),
      entryNames: "[name]",
      outdir: "dist",
      // V8 keeps a script's text in memory.
      minify: true,
      plugins: [onDemand],
      // Its ES module declares a `require` of its own.
      alias: { "web-tree-sitter": "./node_modules/web-tree-sitter/web-tree-sitter.cjs" },
      define: { ...define, "import.meta.url": "scriptUrl" },
      banner: { js: '"use strict";const scriptUrl = require("node:url").pathToFileURL(__filename).href;' },
    }),
    esbuild.build({
      ...node,
      entryPoints: source("cli/launch"),
      outfile: "dist/cordon.js",
      external: ["./main.js"],
      target: "node12.20",
    }),
    esbuild.build({
      ...node,
      entryPoints: source("vscode/extension"),
      outfile: "dist/extension.cjs",
      external: ["vscode"],
    }),
    esbuild.build({
      bundle: true,
      minify: true,
      entryPoints: ["webview/main.tsx", "webview/main.css", "webview/pdf.ts"],
      define: { PDF_WORKER: JSON.stringify(pdfWorker.outputFiles[0]?.text) },
      logOverride: { "empty-import-meta": "silent" },
      outdir: "dist/webview",
      loader: { ".ttf": "file" },
      metafile: true,
      logLevel: "warning",
    }),
  ]);
  const inputs = [pdfWorker, ...bundles].flatMap(({ metafile }) => Object.keys(metafile.inputs));
  writeFileSync("dist/THIRD-PARTY-NOTICES.txt", notices([...inputs, ...copyGrammars()]));
  writeFileSync("dist/package.json", '{ "type": "commonjs" }\n');
}

/** Each grammar's own package has it compiled, so the build needs no C compiler. Gives the files that it took. */
function copyGrammars(): string[] {
  mkdirSync("dist/grammars", { recursive: true });
  const paths = readdirSync("node_modules")
    .filter((name) => /^(web-)?tree-sitter/.test(name))
    .flatMap((name) => readdirSync(`node_modules/${name}`).map((file) => `node_modules/${name}/${file}`))
    .filter((path) => path.endsWith(".wasm") && !path.includes("_only"));
  for (const path of paths) copyFileSync(path, `dist/grammars/${basename(path).replace(/^tree-sitter-/, "")}`);
  return paths;
}

export async function pack(): Promise<void> {
  say(`Packaging ${PACKAGE}`);
  await createVSIX({
    packagePath: PACKAGE,
    readmePath: "EXTENSION.md",
    dependencies: false,
    allowMissingRepository: true,
    // The page can only show its picture from the web.
    rewriteRelativeLinks: "repository" in MANIFEST,
  });
  if (statSync(PACKAGE).size > MOST_PACKAGE_BYTES) throw new Stop(`${PACKAGE} is over ${MOST_PACKAGE_BYTES} bytes.`);
}
