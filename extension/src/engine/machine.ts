/** The facts about this machine that every door gives the core. */

import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Config, Platform } from "../generated/protocol.js";

type Machine = Pick<Config, "platform" | "home" | "index_folder" | "proxies" | "github_token">;

const PLATFORMS: Partial<Record<string, Platform>> = { win32: "windows", darwin: "macos" };

export function describeMachine(): Machine {
  const { CORDON_HOME, CODE_INDEX_PATH, GITHUB_TOKEN } = process.env;
  const platform = PLATFORMS[process.platform] ?? "linux";
  return {
    platform,
    home: resolve(CORDON_HOME || stateFolder(platform)),
    index_folder: CODE_INDEX_PATH ? resolve(CODE_INDEX_PATH) : undefined,
    proxies: {
      http_proxy: inEitherCase("http_proxy"),
      https_proxy: inEitherCase("https_proxy"),
      all_proxy: inEitherCase("all_proxy"),
      no_proxy: inEitherCase("no_proxy"),
    },
    github_token: GITHUB_TOKEN || undefined,
  };
}

/** The state folder, if it is not where a process without this one's environment would look. */
export function movedHome(): string | undefined {
  return process.env.CORDON_HOME || process.env.XDG_STATE_HOME ? describeMachine().home : undefined;
}

/** Homebrew deletes a version's own folder when it upgrades, and keeps a link to the current one. */
export function stableNodePath(node: string): string {
  return node.replace(/\/Cellar\/(node[^/]*)\/[^/]+\//, "/opt/$1/");
}

function stateFolder(platform: Platform): string {
  switch (platform) {
    case "windows":
      return join(process.env.LOCALAPPDATA || join(homedir(), "AppData", "Local"), "Cordon");
    case "macos":
      return join(homedir(), "Library", "Application Support", "Cordon");
    case "linux":
      return join(process.env.XDG_STATE_HOME || join(homedir(), ".local", "state"), "cordon");
  }
}

function inEitherCase(variable: string): string | undefined {
  return process.env[variable] || process.env[variable.toUpperCase()];
}
