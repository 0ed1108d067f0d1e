/** Real VS Code with the package installed, to be clicked through. */

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer, type Server, type Socket } from "node:net";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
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
  private listener!: Server;
  private socket!: Socket;
  private readonly endings: (() => unknown)[] = [];
  private readonly answers = new Map<number, (answer: Answer) => void>();

  get toasts(): Locator {
    return this.page.locator(".notifications-toasts");
  }

  get statusBar(): Locator {
    return this.page.locator(".statusbar");
  }

  /** The panel's page, which is only there while the panel is shown. */
  get panel(): FrameLocator {
    const webview = this.page.frameLocator('iframe.webview[src*="cordon.cordon"]');
    return webview.frameLocator("#active-frame");
  }

  /** `folder` is opened in place of the sample project. A function makes it in the profile. */
  async open(
    settings: Record<string, unknown>,
    folder?: string | ((profile: Profile) => string),
  ): Promise<void> {
    const editor = await setUpEditor();
    const profile = new Profile(settings);
    this.profile = profile;
    this.endings.push(() => profile.remove());
    install(editor, profile, [PACKAGE, await packDriver(profile.folder)]);

    const pipes = process.platform === "win32" ? "\\\\?\\pipe" : "";
    const address = join(pipes, profile.folder, "driver.sock");
    this.listener = createServer().listen(address);
    this.endings.push(() => this.listener.close());
    const connected = this.connect();
    const env = { ...profile.env, CORDON_TEST_SOCKET: address };
    const opened = typeof folder === "function" ? folder(profile) : folder;
    await this.launch(editor, opened ?? profile.project, env);
    this.page.setDefaultTimeout(PATIENCE_MS);
    await connected;
  }

  /** Reloads the window, and waits for its new extension host. */
  async reload(): Promise<void> {
    const connected = this.connect();
    await this.run(
      (vscode) => void vscode.commands.executeCommand("workbench.action.reloadWindow"),
    );
    await connected;
  }

  private async connect(): Promise<void> {
    const signal = AbortSignal.timeout(2 * PATIENCE_MS);
    [this.socket] = (await once(this.listener, "connection", { signal })) as [Socket];
    createInterface(this.socket)
      .on("line", (line) => {
        const answer = JSON.parse(line) as Answer;
        this.answers.get(answer.id)?.(answer);
      })
      .on("error", () => undefined);
  }

  private async launch(
    editor: Editor,
    project: string,
    env: Record<string, string>,
  ): Promise<void> {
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

  /**
   * Runs `act` in the extension host. It goes there as text, so it can use nothing but its
   * arguments.
   */
  async run<A extends unknown[], R>(
    act: (vscode: VsCode, ...args: A) => R,
    ...args: A
  ): Promise<Awaited<R>> {
    const id = this.answers.size;
    this.socket.write(`${JSON.stringify({ id, source: act.toString(), args })}\n`);
    const answer = new Promise<Answer>((resolve) => this.answers.set(id, resolve));
    const unfinished: Answer = { id, error: `VS Code never finished ${act.toString()}` };
    const deadline = setTimeout(2 * PATIENCE_MS, unfinished, { ref: false });
    const { value, error } = await Promise.race([answer, deadline]);
    if (error) throw new Error(error);
    return value as Awaited<R>;
  }

  command(name: string, ...args: unknown[]): Promise<void> {
    const execute = async (vscode: VsCode, name: string, args: unknown[]) => {
      await vscode.commands.executeCommand(name, ...args);
    };
    return this.run(execute, name, args);
  }

  /** Calls a tool through the extension's API. */
  call<T extends ToolName>(tool: T, args = {} as ToolArgs[T]): Promise<ToolResult<T>> {
    const call = async (vscode: VsCode, tool: T, args: ToolArgs[T]) => {
      const cordon = await vscode.extensions.getExtension<CordonApi>("cordon.cordon")!.activate();
      return cordon.call(tool, args);
    };
    return this.run(call, tool, args);
  }

  set(key: string, value: unknown): Promise<void> {
    return this.run(
      (vscode, key, value) =>
        vscode.workspace.getConfiguration().update(key, value ?? undefined, true),
      key,
      value,
    );
  }

  /** Shows the panel's calls, whatever page it was left on. */
  async showPanel(): Promise<FrameLocator> {
    await this.command("cordon.panel.focus");
    await this.panel.locator("main").waitFor();
    const isOnCalls = await this.panel.getByRole("main", { name: "Calls" }).isVisible();
    if (!isOnCalls) await turnTo(this.panel, "Calls");
    return this.panel;
  }

  /** Runs the command line in the project, and gives what it printed. */
  cli(...args: string[]): string {
    const env = { ...process.env, ...this.profile.env };
    const command = [resolve("dist/cordon.js"), ...args];
    return execFileSync(process.execPath, command, {
      cwd: this.profile.project,
      env,
      encoding: "utf8",
    });
  }

  has(relative: string): boolean {
    return existsSync(join(this.profile.project, relative));
  }

  text(relative: string): string {
    return readFileSync(join(this.profile.project, relative), "utf8");
  }

  put(relative: string, bytes: string | Uint8Array): void {
    const path = join(this.profile.project, relative);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, bytes);
  }
}

/** The scripts are compiled without a browser's types. */
interface PageElement {
  matches(selector: string): boolean;
  ownerDocument: EventTarget;
}

/** Some of the panel's buttons cancel a click that comes as they move. A person clicks again, too. */
export async function click(within: Locator | FrameLocator, name: string): Promise<void> {
  const button = within.getByRole("button", { name, exact: true }).last();
  const isSteady = await button.evaluate((element: PageElement) =>
    element.matches("button[aria-disabled]"),
  );
  if (!isSteady) return button.click();
  const noted = await button.evaluateHandle(({ ownerDocument }: PageElement) => {
    const clicks = { hasCounted: false };
    ownerDocument.addEventListener(
      "click",
      (click) => (clicks.hasCounted = !click.defaultPrevented),
    );
    return clicks;
  });
  await eventually(async () => {
    await untilStill(button);
    await button.click();
    const hasCounted = await noted.evaluate(({ hasCounted }) => hasCounted).catch(() => true);
    if (!hasCounted) throw new Error(`The button "${name}" does not stand still.`);
  });
}

/** Playwright's own wait for a button scrolls to and fro, which is a move. */
export async function untilStill(button: Locator): Promise<void> {
  await eventually(async () => {
    await button.scrollIntoViewIfNeeded();
    // The panel looks at its buttons more often than this.
    await setTimeout(100);
    if (!(await button.isEnabled())) throw new Error("The button is not enabled.");
  });
}

export function turnTo(panel: FrameLocator, page: string): Promise<void> {
  return panel.getByRole("tab", { name: page }).click();
}

/** Waits until `check` stops throwing. */
export async function eventually<T>(check: () => T): Promise<Awaited<T>> {
  const deadline = Date.now() + PATIENCE_MS;
  while (true) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await setTimeout(100);
  }
}

/** Packs the extension that runs the tests' code, and gives the package's path. */
async function packDriver(folder: string): Promise<string> {
  const packagePath = join(folder, "driver.vsix");
  await createVSIX({
    cwd: "scripts/editor/driver",
    packagePath,
    dependencies: false,
    allowMissingRepository: true,
    skipLicense: true,
  });
  return packagePath;
}
