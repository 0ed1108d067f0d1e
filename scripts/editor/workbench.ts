/** Real VS Code with the package installed, to be clicked through. */

import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { createVSIX } from "@vscode/vsce";
import { _electron, type FrameLocator, type Locator, type Page } from "playwright-core";
import type * as vscode from "vscode";
import type { CordonApi } from "../../extension/src/api.js";
import type { ToolArgs, ToolName, ToolResult } from "../../extension/src/generated/protocol.js";
import { PACKAGE } from "../build.js";
import { type Editor, setUpEditor } from "../setup/editor.js";
import { openBrowser } from "./browser.js";
import { install } from "./install.js";
import { Profile } from "./profile.js";
import { startServer } from "./server.js";

export type VsCode = typeof vscode;

interface Answer {
  id: number;
  value?: unknown;
  error?: string;
}

const PATIENCE_MS = Number(process.env.CORDON_PATIENCE_MS ?? 60_000);

export class Workbench {
  page!: Page;
  profile!: Profile;
  private socket!: Socket;
  private readonly endings: (() => unknown)[] = [];
  private readonly answers = new Map<number, (answer: Answer) => void>();

  /** `folder` is opened in place of the sample project. */
  async open(settings: Record<string, unknown>, folder?: string): Promise<void> {
    const editor = await setUpEditor();
    const profile = (this.profile = new Profile(settings));
    this.endings.push(() => profile.remove());
    const driver = join(profile.folder, "driver.vsix");
    await createVSIX({
      cwd: "scripts/editor/driver",
      packagePath: driver,
      dependencies: false,
      allowMissingRepository: true,
      skipLicense: true,
    });
    install(editor, profile, [PACKAGE, driver]);
    const address = join(process.platform === "win32" ? "\\\\?\\pipe" : "", profile.folder, "driver.sock");
    const listener = createServer().listen(address);
    this.endings.push(() => listener.close());
    const connected = once(listener, "connection", { signal: AbortSignal.timeout(2 * PATIENCE_MS) });
    await this.launch(editor, folder ?? profile.project, { ...profile.env, CORDON_TEST_SOCKET: address });
    this.page.setDefaultTimeout(PATIENCE_MS);
    [this.socket] = (await connected) as [Socket];
    createInterface(this.socket)
      .on("line", (line) => {
        const answer = JSON.parse(line) as Answer;
        this.answers.get(answer.id)?.(answer);
      })
      .on("error", () => undefined);
  }

  private async launch(editor: Editor, project: string, env: Record<string, string>): Promise<void> {
    const { args } = this.profile;
    if (editor.kind === "desktop") {
      const app = await _electron.launch({
        executablePath: editor.executable,
        args: [...args, project],
        env: { ...(process.env as Record<string, string>), ...env },
      });
      this.endings.push(() => app.close());
      this.page = await app.firstWindow();
    } else {
      const server = await startServer(editor.environment, args, env);
      this.endings.push(() => server.stop());
      this.page = await openBrowser();
      this.endings.push(() => this.page.context().browser()?.close());
      await this.page.goto(server.urlOf(project).href);
    }
  }

  async close(): Promise<void> {
    for (const end of this.endings.reverse()) await end();
  }

  /** Runs `act` in the extension host. It goes there as text, so it can use nothing but its arguments. */
  async run<A extends unknown[], R>(act: (vscode: VsCode, ...args: A) => R, ...args: A): Promise<Awaited<R>> {
    const id = this.answers.size;
    this.socket.write(`${JSON.stringify({ id, source: act.toString(), args })}\n`);
    const { value, error } = await new Promise<Answer>((resolve) => this.answers.set(id, resolve));
    if (error) throw new Error(error);
    return value as Awaited<R>;
  }

  command(name: string, ...args: unknown[]): Promise<void> {
    return this.run(
      async (vscode, name, args) => void (await vscode.commands.executeCommand(name, ...args)),
      name,
      args,
    );
  }

  /** Calls a tool through the extension's API. */
  call<T extends ToolName>(tool: T, args = {} as ToolArgs[T]): Promise<ToolResult<T>> {
    return this.run(
      async (vscode, tool, args) =>
        (await vscode.extensions.getExtension<CordonApi>("cordon.cordon")!.activate()).call(tool, args),
      tool,
      args,
    );
  }

  set(key: string, value: unknown): Promise<void> {
    return this.run(
      (vscode, key, value) => vscode.workspace.getConfiguration().update(key, value ?? undefined, true),
      key,
      value,
    );
  }

  async showPanel(): Promise<FrameLocator> {
    await this.command("cordon.panel.focus");
    const panel = this.page.frameLocator('iframe.webview[src*="cordon.cordon"]').frameLocator("#active-frame");
    await panel.locator("main").waitFor();
    return panel;
  }

  text(relative: string): string {
    return readFileSync(join(this.profile.project, relative), "utf8");
  }

  put(relative: string, bytes: string | Uint8Array): void {
    mkdirSync(dirname(join(this.profile.project, relative)), { recursive: true });
    writeFileSync(join(this.profile.project, relative), bytes);
  }
}

export function click(within: Locator | FrameLocator, name: string): Promise<void> {
  return within.getByRole("button", { name, exact: true }).last().click();
}

/** Waits until `check` stops throwing. */
export async function eventually<T>(check: () => T): Promise<Awaited<T>> {
  for (const deadline = Date.now() + PATIENCE_MS; ; await new Promise((resolve) => setTimeout(resolve, 100))) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}
