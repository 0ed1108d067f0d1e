/**
 * The user's settings in the editor: reads them, has their rules stored for the other doors, and
 * says what in them has no effect.
 */

import * as vscode from "vscode";
import type { Engine } from "../engine/engine.js";
import { describeMachine } from "../engine/machine.js";
import type { Thread } from "../engine/thread.js";
import { SETTING_KEYS } from "../generated/names.js";
import type { Editor } from "../generated/protocol.js";
import { asPlainText } from "../plain-text.js";

/** The key of the notices that the user has seen, in any window, and that still hold. */
const TOLD = "toldNotices";
const FILE_NAME = "settings.json";
const OPEN_SETTINGS = "Open User Settings";
const OPEN_FILE = "Open Cordon's File";

/**
 * Gives only what the user set. A default must not cover `settings.json`, and a workspace's values
 * must not count: with a misspelt one, any repository could stop all calls.
 */
export function userSettings(): Record<string, unknown> {
  const configuration = vscode.workspace.getConfiguration();
  // The whole section has the misspelt names too, but in a profile it lacks what all profiles share.
  const names = ["cordon", ...SETTING_KEYS.map((key) => `cordon.${key}`)];
  const values = names.map((name) => [name, configuration.inspect(name)?.globalValue] as const);
  return Object.fromEntries(values.filter(([, value]) => value !== undefined));
}

/** All profiles of an installation share Cordon's settings, as they do its storage folder. */
export function describeEditor({ globalStorageUri }: vscode.ExtensionContext): Editor {
  const { appName, machineId, remoteName, uiKind } = vscode.env;
  // Several computers can reach one remote installation, and each brings its own settings.
  const bringsSettings = remoteName !== undefined && uiKind === vscode.UIKind.Desktop;
  const id = bringsSettings ? `${globalStorageUri.path} ${machineId}` : globalStorageUri.path;
  return { id, name: appName };
}

/** Tells the user of a fault in the settings, and offers both places where it could be. */
export async function showSettingsFault(message: string): Promise<void> {
  const text = asPlainText(message);
  const isInFile = message.includes(FILE_NAME);
  const buttons = isInFile ? [OPEN_SETTINGS, OPEN_FILE] : [OPEN_SETTINGS];
  const picked = await vscode.window.showWarningMessage(text, ...buttons);
  if (picked === OPEN_SETTINGS)
    await vscode.commands.executeCommand("workbench.action.openSettingsJson");
  else if (picked) await vscode.window.showTextDocument(vscode.Uri.joinPath(home(), FILE_NAME));
}

export class SettingsWatch implements vscode.Disposable {
  private readonly checked = new vscode.EventEmitter<void>();
  /** Fires at the start, and whenever the settings may have changed. */
  readonly onDidCheck = this.checked.event;
  private readonly subscriptions: vscode.Disposable[];

  constructor(
    private readonly engine: Pick<Thread<Engine>, "request">,
    private readonly memory: vscode.Memento,
  ) {
    const check = () => void this.check();
    const file = vscode.workspace.createFileSystemWatcher(
      new vscode.RelativePattern(home(), FILE_NAME),
    );
    this.subscriptions = [
      this.checked,
      file,
      ...[file.onDidCreate, file.onDidChange, file.onDidDelete].map((event) => event(check)),
      vscode.workspace.onDidChangeConfiguration((change) => {
        if (change.affectsConfiguration("cordon")) check();
      }),
      vscode.window.onDidChangeWindowState(({ focused }) => {
        if (focused) check();
      }),
    ];
    // Starting the engine is not part of activation.
    setTimeout(check);
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private async check(): Promise<void> {
    try {
      const failure = await this.engine.request("shareRules");
      const notices = await this.engine.request("notices");
      await this.tellOnce(failure === undefined ? notices : [failure, ...notices]);
    } catch (error) {
      // The status bar shows an engine that cannot be reached.
      console.error(error);
    }
    this.checked.fire();
  }

  private async tellOnce(notices: string[]): Promise<void> {
    const told = this.memory.get<string[]>(TOLD, []);
    const untold = notices.filter((notice) => !told.includes(notice));
    for (const notice of untold) void showSettingsFault(notice);
    if (untold.length > 0 || notices.length < told.length) await this.memory.update(TOLD, notices);
  }
}

function home(): vscode.Uri {
  return vscode.Uri.file(describeMachine().home);
}
