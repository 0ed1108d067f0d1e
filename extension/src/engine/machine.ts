/** The facts about this machine that every door gives the core. */

import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Config, Platform } from "../generated/protocol.js";

export function describeMachine(): Pick<Config, "platform" | "home" | "index_folder"> {
  const platform = process.platform === "win32" ? "windows" : process.platform === "darwin" ? "macos" : "linux";
  return {
    platform,
    home: resolve(process.env.CORDON_HOME || stateFolder(platform)),
    index_folder: process.env.CODE_INDEX_PATH ? resolve(process.env.CODE_INDEX_PATH) : undefined,
  };
}

/** The state folder, if it is not where a process without this one's environment would look. */
export function movedHome(): string | undefined {
  return process.env.CORDON_HOME || process.env.XDG_STATE_HOME ? describeMachine().home : undefined;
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
