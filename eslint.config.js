import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

const editor = { name: "vscode", message: "Only extension/src/vscode knows the editor." };
const disk = ["fs", "node:fs", "fs/promises", "node:fs/promises"].map((name) => ({
  name,
  message: "Doors translate and decide nothing: files are reached through the core.",
}));
const forbid = (...paths) => ({ "no-restricted-imports": ["error", { paths }] });

export default defineConfig(
  { ignores: ["build", "dist", "target", "test-workspace"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ["test/editor/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["test/editor/suite/**"], languageOptions: { globals: globals.mocha } },
  {
    files: ["**/*.ts", "**/*.tsx"],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
  },
  // A Rust struct without fields becomes an empty interface.
  { files: ["**/generated/**"], rules: { "@typescript-eslint/no-empty-object-type": "off" } },
  { files: ["extension/src/engine/**"], rules: forbid(editor) },
  {
    files: ["extension/src/*.ts", "extension/src/{cli,mcp,agent}/**"],
    ignores: ["extension/src/api.ts"],
    rules: forbid(editor, ...disk),
  },
  { files: ["extension/src/vscode/**"], rules: forbid(...disk) },
);
