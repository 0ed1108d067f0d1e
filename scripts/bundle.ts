/** Bundles the extension, the command line and the panel into `dist`. */

import { copyFileSync, cpSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import * as esbuild from "esbuild";
import { MANIFEST } from "./manifest.js";
import { notices } from "./notices.js";
import { say } from "./shell.js";

/**
 * What is loaded on demand is a script of its own, and each script is one file, since each file
 * adds to the start.
 */
const SCRIPTS = [
  "cli/main",
  "engine/worker",
  "engine/job-worker",
  "engine/watcher",
  "engine/network",
  "engine/parsers",
  "engine/pdf-worker",
  "engine/processes",
  "engine/listener",
  "mcp/stdio",
  "mcp/http",
];

const OLDEST_NODE = MANIFEST.engines.node.replace(">=", "");

const FOR_NODE = {
  define: {
    CORDON_VERSION: JSON.stringify(MANIFEST.version),
    CORDON_OLDEST_NODE: JSON.stringify(OLDEST_NODE),
  },
  bundle: true,
  platform: "node",
  target: `node${OLDEST_NODE}`,
  // Node takes longer to start its loader of ES modules than the hook takes to decide.
  format: "cjs",
  supported: { "dynamic-import": false },
  metafile: true,
  logLevel: "warning",
} as const;

/** Leaves each `import()` of Cordon's own code to load one of the `SCRIPTS`. */
const onDemand: esbuild.Plugin = {
  name: "on-demand",
  setup(build) {
    build.onResolve({ filter: /^\./ }, ({ path, kind, importer }) => {
      if (kind !== "dynamic-import" || importer.includes("node_modules")) return undefined;
      return { path: `./${basename(path)}`, external: true };
    });
  },
};

export async function bundle(): Promise<void> {
  say("Bundling the extension, the command line and the panel");
  const pdfWorker = await bundlePdfWorker();
  const bundles = await Promise.all([
    bundleScripts(),
    bundleLauncher(),
    bundleExtension(),
    bundlePanel(pdfWorker.outputFiles[0]?.text),
  ]);
  const inputs = [pdfWorker, ...bundles].flatMap(({ metafile }) => Object.keys(metafile.inputs));
  const grammars = copyGrammars();
  cpSync("node_modules/pdfjs-dist/cmaps", "dist/cmaps", { recursive: true });
  writeFileSync("dist/THIRD-PARTY-NOTICES.txt", notices([...inputs, ...grammars]));
  writeFileSync("dist/package.json", '{ "type": "commonjs" }\n');
}

function bundleScripts() {
  return esbuild.build({
    ...FOR_NODE,
    entryPoints: SCRIPTS.map((name) => `extension/src/${name}.ts`),
    entryNames: "[name]",
    outdir: "dist",
    // V8 keeps a script's text in memory.
    minify: true,
    plugins: [onDemand],
    // Its ES module declares a `require` of its own.
    alias: { "web-tree-sitter": "./node_modules/web-tree-sitter/web-tree-sitter.cjs" },
    define: { ...FOR_NODE.define, "import.meta.url": "scriptUrl" },
    banner: {
      js: '"use strict";const scriptUrl = require("node:url").pathToFileURL(__filename).href;',
    },
  });
}

/** The launcher has to run on a Node that is too old, in order to say so. */
function bundleLauncher() {
  return esbuild.build({
    ...FOR_NODE,
    entryPoints: ["extension/src/cli/launch.ts"],
    outfile: "dist/cordon.js",
    external: ["./main.js"],
    target: "node12.20",
  });
}

function bundleExtension() {
  return esbuild.build({
    ...FOR_NODE,
    entryPoints: ["extension/src/vscode/extension.ts"],
    outfile: "dist/extension.cjs",
    external: ["vscode"],
  });
}

function bundlePdfWorker() {
  return esbuild.build({
    entryPoints: ["pdfjs-dist/legacy/build/pdf.worker.mjs"],
    bundle: true,
    minify: true,
    write: false,
    metafile: true,
    logLevel: "error",
  });
}

function bundlePanel(pdfWorker: string | undefined) {
  return esbuild.build({
    bundle: true,
    minify: true,
    entryPoints: ["webview/main.tsx", "webview/main.css", "webview/pdf.ts"],
    define: { PDF_WORKER: JSON.stringify(pdfWorker) },
    logOverride: { "empty-import-meta": "silent" },
    outdir: "dist/webview",
    loader: { ".ttf": "file" },
    metafile: true,
    logLevel: "warning",
  });
}

/**
 * Each grammar's own package has it compiled, so the build needs no C compiler. Gives the files
 * that it took.
 */
function copyGrammars(): string[] {
  mkdirSync("dist/grammars", { recursive: true });
  const packages = readdirSync("node_modules").filter((name) => /^(web-)?tree-sitter/.test(name));
  const copied: string[] = [];
  for (const name of packages) {
    for (const file of readdirSync(`node_modules/${name}`)) {
      if (!file.endsWith(".wasm") || file.includes("_only")) continue;
      const path = `node_modules/${name}/${file}`;
      copyFileSync(path, `dist/grammars/${file.replace(/^tree-sitter-/, "")}`);
      copied.push(path);
    }
  }
  return copied;
}
