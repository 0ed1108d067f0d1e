/**
 * Finds or installs a real VS Code: the desktop program where it can run, else code-server and a
 * browser.
 */

import { join } from "node:path";
import { downloadAndUnzipVSCode } from "@vscode/test-electron";
import { attempt, findOnPath, say, Stop } from "../shell.js";
import { CACHE, fromCondaForge } from "./cache.js";

/** VS Code 1.N and code-server 4.N are the same editor. */
const MINOR_VERSION = "114";

export type Editor =
  { kind: "desktop"; executable: string } | { kind: "server"; environment: string };

export async function setUpEditor(): Promise<Editor> {
  if (process.env.CORDON_VSCODE) return { kind: "desktop", executable: process.env.CORDON_VSCODE };
  let whyNotDesktop = "there is no display";
  if (process.platform !== "linux" || process.env.DISPLAY || process.env.WAYLAND_DISPLAY) {
    try {
      say(`Getting VS Code 1.${MINOR_VERSION}`);
      const download = { version: `1.${MINOR_VERSION}.0`, cachePath: join(CACHE, "vscode") };
      return { kind: "desktop", executable: await downloadAndUnzipVSCode(download) };
    } catch (error) {
      whyNotDesktop = `its download failed (${String(error)})`;
    }
  }
  const environment = fromCondaForge(`conda-code-server-4.${MINOR_VERSION}`, [
    `code-server=4.${MINOR_VERSION}`,
  ]);
  if (environment) return { kind: "server", environment };
  throw new Stop(
    `VS Code cannot start. The desktop program is out because ${whyNotDesktop}, and code-server could not be had from conda-forge.\n` +
      "Run this command under xvfb-run, or set CORDON_VSCODE to VS Code's executable, or install micromamba.",
  );
}

/** Finds or installs the browser that shows code-server's workbench to the tests. */
export function setUpBrowser(): string {
  const find = () =>
    process.env.CORDON_BROWSER || findOnPath("chromium", "chromium-browser", "google-chrome");
  if (!find() && process.getuid?.() === 0 && findOnPath("apt-get")) {
    say("Installing Chromium with apt-get");
    const quiet = { DEBIAN_FRONTEND: "noninteractive" };
    if (attempt("apt-get", ["update", "-qq"]))
      attempt("apt-get", ["install", "-qq", "--yes", "chromium"], quiet);
  }
  const browser = find();
  if (browser) return browser;
  throw new Stop(
    "VS Code cannot start: code-server needs a browser. Install chromium, or set CORDON_BROWSER to Chrome's executable.",
  );
}
