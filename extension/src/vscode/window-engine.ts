/**
 * The window's engine: it runs on its own thread, and is told of folders, settings, trust and
 * unsaved documents.
 */

import * as vscode from "vscode";
import type { Engine } from "../engine/engine.js";
import { describeMachine } from "../engine/machine.js";
import { Thread } from "../engine/thread.js";
import type { CommandResult, Config, Editor } from "../generated/protocol.js";
import { unsavedDocuments } from "./documents.js";
import { userSettings } from "./settings.js";

/** A change to any of these settings is passed on to the engine. */
const WATCHED_SETTINGS = [
  "cordon",
  "files.encoding",
  "http.proxy",
  "http.noProxy",
  "http.systemCertificates",
];

/** No document has this version, so one that is noted under it is sent again. */
const STALE_VERSION = -1;

export class WindowEngine implements vscode.Disposable {
  private readonly thread: Thread<Engine>;
  private readonly subscriptions: vscode.Disposable[];

  /** The version of each unsaved document that the engine has. */
  private sent = new Map<string, number>();

  constructor(
    script: string,
    private readonly editor: Editor,
  ) {
    this.thread = new Thread<Engine>(script, () => currentConfig(editor));
    this.subscriptions = [
      this.thread,
      // A document that is opened again counts its versions from 1.
      vscode.workspace.onDidCloseTextDocument(({ uri }) => {
        if (this.sent.has(uri.fsPath)) this.sent.set(uri.fsPath, STALE_VERSION);
      }),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.reconfigure()),
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.reconfigure()),
      vscode.workspace.onDidChangeConfiguration((change) => {
        if (WATCHED_SETTINGS.some((key) => change.affectsConfiguration(key))) this.reconfigure();
      }),
    ];
  }

  /** Before each request, the engine is told which documents are unsaved at that moment. */
  readonly request: Thread<Engine>["request"] = (method, ...args) => {
    this.sendDocuments();
    return this.thread.request(method, ...args);
  };

  /** No document bears on this, so it is cheap enough to ask often. */
  async status(): Promise<CommandResult<"status">> {
    const { result } = await this.thread.request("order", "status", {});
    return result as CommandResult<"status">;
  }

  /** An idle engine is running no command, and so need not be told. */
  noteUserActs(paths: string[]): void {
    if (this.thread.load > 0) this.thread.request("noteUserActs", paths).catch(() => undefined);
  }

  /** Waits until the engine has taken up all that was sent so far, which it does in order. */
  async caughtUp(): Promise<void> {
    await this.thread.request("maxRequestBytes").catch(() => undefined);
  }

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
    const unchanged = all.filter(isKnown).map(({ path }) => path);
    this.thread.request("setDocuments", changed, unchanged).catch(() => this.thread.dispose());
    this.sent = new Map(all.map(({ path, version }) => [path, version]));
  }

  /** An engine that could not take the new settings must not go on under the old ones. */
  private reconfigure(): void {
    if (this.thread.isRunning)
      this.thread
        .request("configure", currentConfig(this.editor))
        .catch(() => this.thread.dispose());
  }
}

function currentConfig(editor: Editor): Config {
  const folders = (vscode.workspace.workspaceFolders ?? []).filter(
    (folder) => folder.uri.scheme === "file",
  );
  const machine = describeMachine();
  const http = vscode.workspace.getConfiguration("http");
  return {
    ...machine,
    process: `${vscode.env.appName} (process ${process.pid})`,
    roots: folders.map(({ uri }) => ({
      path: uri.fsPath,
      encoding: vscode.workspace.getConfiguration("files", uri).get<string>("encoding"),
    })),
    settings: userSettings(),
    editor,
    grants: [],
    trusted: vscode.workspace.isTrusted,
    can_ask: true,
    has_editor: true,
    keeps_sessions: true,
    proxies: {
      ...machine.proxies,
      url: http.inspect<string>("proxy")?.globalValue,
      except: http.inspect<string[]>("noProxy")?.globalValue ?? [],
      shuns_system_certificates: http.get<boolean>("systemCertificates") === false,
    },
  };
}
