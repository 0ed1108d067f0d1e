/** How each agent is run headless against a scripted model, as a user who trusts the project. */

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { dirname, join } from "node:path";
import { setUpAgents } from "../../scripts/setup/agents.ts";
import { setUpRecentNode, setUpRipgrep } from "../../scripts/setup/peers.ts";
import { madeUp } from "../support/sandbox.js";
import { serveModel } from "./model.js";

const PROGRAMS = setUpAgents();
const TOOLS = [setUpRecentNode(), setUpRipgrep()].map((program) => dirname(program));
const CODEX_NAMESPACE = "mcp__cordon";
const PATIENCE_MS = 240_000;

/**
 * Each gives the arguments, the variables and the files in the user's home. `prefix` starts the names
 * of Cordon's tools. Each allows all of its own tools, so that only Cordon stands in their way.
 */
export const AGENTS = {
  claude: {
    prefix: "mcp__cordon__",
    start: ({ url, key, prompt }) => ({
      args: [
        "-p",
        prompt,
        "--allowedTools",
        "Bash,Read,Write,Edit,NotebookEdit,Grep,Glob,WebFetch,Monitor,mcp__cordon",
      ],
      env: {
        ANTHROPIC_BASE_URL: url,
        ANTHROPIC_API_KEY: key,
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
        DISABLE_AUTOUPDATER: "1",
      },
    }),
  },
  gemini: {
    prefix: "mcp_cordon_",
    start: ({ url, key, prompt, trusted }) => ({
      args: ["-m", "gemini-2.5-pro", "--approval-mode", "yolo", "-p", prompt],
      env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: key },
      files: {
        ".gemini/settings.json": {
          security: { auth: { selectedType: "gemini-api-key" } },
          // It would take a model that tries tool after tool for a loop, and stop it.
          model: { disableLoopDetection: true },
          privacy: { usageStatisticsEnabled: false },
        },
        ".gemini/trustedFolders.json": { [trusted]: "TRUST_FOLDER" },
      },
    }),
  },
  copilot: {
    prefix: "cordon-",
    start: ({ url, key, prompt, trusted }) => ({
      args: ["-p", prompt, "--allow-all-tools"],
      env: {
        COPILOT_OFFLINE: "true",
        COPILOT_AUTO_UPDATE: "false",
        COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
        COPILOT_PROVIDER_API_KEY: key,
        COPILOT_MODEL: "scripted",
      },
      files: { ".copilot/config.json": { trustedFolders: [trusted] } },
    }),
  },
  codex: {
    prefix: "",
    start: ({ url, key, prompt, trusted }) => ({
      // The flag stands for the user's trust in the hook, which only its own interface asks for.
      args: ["exec", "-s", "workspace-write", "--dangerously-bypass-hook-trust", prompt],
      env: { SCRIPTED_KEY: key },
      files: {
        ".codex/config.toml": `model = "gpt-5.5"\nmodel_provider = "scripted"
[model_providers.scripted]\nname = "Scripted"\nbase_url = "${url}/v1"\nenv_key = "SCRIPTED_KEY"\nwire_api = "responses"
[projects.${JSON.stringify(trusted)}]\ntrust_level = "trusted"\n`,
      },
    }),
  },
  opencode: {
    prefix: "cordon_",
    start: ({ url, key, prompt }) => ({
      args: ["run", "--title", "Test", prompt],
      // It would try for a minute to fetch the types for plugins.
      env: {
        npm_config_offline: "true",
        ...Object.fromEntries(
          ["MODELS_FETCH", "AUTOUPDATE", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"].map((name) => [
            `OPENCODE_DISABLE_${name}`,
            "1",
          ]),
        ),
      },
      files: {
        ".config/opencode/opencode.json": {
          model: "scripted/model",
          provider: {
            scripted: {
              npm: "@ai-sdk/openai-compatible",
              options: { baseURL: `${url}/v1`, apiKey: key },
              models: { model: {} },
            },
          },
        },
      },
    }),
  },
};

export function isCordons(host, { name, namespace }) {
  return host === "codex" ? namespace === CODEX_NAMESPACE : name.startsWith(AGENTS[host].prefix);
}

/**
 * Runs an agent to its end. Each of `calls` is a name, which for Cordon's tools starts with `cordon:`,
 * and an input. `calls` may also be a function of the tools that the agent offers first.
 */
export async function drive(
  host,
  space,
  calls,
  { prompt = "Go.", cwd = space.root, trusted = space.root, more = [] } = {},
) {
  assert.deepEqual(Object.keys(networkInterfaces()), ["lo"], "Run this with: npm test -- agents");
  let left;
  const model = await serveModel((tools) => {
    left ??= typeof calls === "function" ? calls(tools) : [...calls];
    const [name, input] = left.shift() ?? [];
    const namespace = name?.startsWith("cordon:")
      ? CODEX_NAMESPACE
      : tools.find((tool) => tool.name === name)?.namespace;
    return name && { name: name.replace("cordon:", AGENTS[host].prefix), namespace, input };
  });
  const {
    args,
    env,
    files = {},
  } = AGENTS[host].start({ url: model.url, key: madeUp(), prompt, trusted });
  for (const [path, content] of Object.entries(files))
    space.put(`../user/${path}`, typeof content === "string" ? content : JSON.stringify(content));
  const TMPDIR = space.path("../tmp");
  mkdirSync(TMPDIR, { recursive: true });

  const child = spawn(join(PROGRAMS, host), [...args, ...more], {
    cwd,
    env: { HOME: space.user, TMPDIR, PWD: cwd, PATH: [...TOOLS, space.env.PATH].join(":"), ...env },
    stdio: ["ignore", "pipe", "pipe"],
    timeout: PATIENCE_MS,
  });
  let printed = "";
  for (const stream of [child.stdout, child.stderr])
    stream.on("data", (chunk) => (printed += chunk));
  await once(child, "exit");
  model.close();
  return { ...model, printed, left };
}
