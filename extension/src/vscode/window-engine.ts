/** The window's engine: it runs on its own thread, and is told of folders, settings, trust and unsaved documents. */

import * as vscode from "vscode";
import type { Engine, EngineConfig } from "../engine/engine.js";
import { describeMachine } from "../engine/machine.js";
import { Thread } from "../engine/thread.js";
import { SETTING_KEYS } from "../generated/names.js";
import { unsavedDocuments } from "./documents.js";

export class WindowEngine implements vscode.Disposable {
  private readonly thread: Thread<Engine>;
  private readonly subscriptions: vscode.Disposable[];

  /** The version of each unsaved document that the engine has. */
  private sent = new Map<string, number>();

  constructor(script: string) {
    this.thread = new Thread<Engine>(script, currentConfig);
    this.subscriptions = [
      this.thread,
      // A document that is opened again counts its versions from 1.
      vscode.workspace.onDidCloseTextDocument(({ uri }) => this.sent.has(uri.fsPath) && this.sent.set(uri.fsPath, -1)),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.reconfigure()),
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.reconfigure()),
      vscode.workspace.onDidChangeConfiguration((change) => {
        if (["cordon", "files.encoding", "http.proxy", "http.noProxy"].some((key) => change.affectsConfiguration(key)))
          this.reconfigure();
      }),
    ];
  }

  /** Each request follows word of the documents that are unsaved at that moment. */
  readonly request: Thread<Engine>["request"] = (method, ...args) => {
    this.sendDocuments();
    return this.thread.request(method, ...args);
  };

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private sendDocuments(): void {
    if (!this.thread.isRunning) this.sent.clear();
    const all = unsavedDocuments();
    if (all.length + this.sent.size === 0) return;
    const isKnown = ({ path, version }: (typeof all)[number]) => this.sent.get(path) === version;
    const changed = all
      .filter((document) => !isKnown(document))
      .map(({ path, version, read }) => ({ path, version, text: read?.().toWellFormed() }));
    this.thread
      .request(
        "setDocuments",
        changed,
        all.filter(isKnown).map(({ path }) => path),
      )
      .catch(() => this.thread.dispose());
    this.sent = new Map(all.map(({ path, version }) => [path, version]));
  }

  /** An engine that could not take the new settings must not go on under the old ones. */
  private reconfigure(): void {
    if (this.thread.isRunning) this.thread.request("configure", currentConfig()).catch(() => this.thread.dispose());
  }
}

function currentConfig(): EngineConfig {
  const folders = (vscode.workspace.workspaceFolders ?? []).filter((folder) => folder.uri.scheme === "file");
  const [cordon, http] = [vscode.workspace.getConfiguration("cordon"), vscode.workspace.getConfiguration("http")];
  // Only what the user set: a workspace's values must not count, and a default must not cover `settings.json`.
  const settings = SETTING_KEYS.map((key) => [key, cordon.inspect(key)?.globalValue] as const);
  return {
    ...describeMachine(),
    roots: folders.map(({ uri }) => ({
      path: uri.fsPath,
      encoding: vscode.workspace.getConfiguration("files", uri).get<string>("encoding"),
    })),
    settings: Object.fromEntries(settings.filter(([, value]) => value !== undefined)),
    grants: [],
    trusted: vscode.workspace.isTrusted,
    can_ask: true,
    has_editor: true,
    keeps_sessions: true,
    proxy: { url: http.inspect<string>("proxy")?.globalValue, except: http.inspect<string[]>("noProxy")?.globalValue },
  };
}
