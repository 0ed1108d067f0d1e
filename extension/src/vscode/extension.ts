/** The extension's entry. It only wires. */

import * as vscode from "vscode";
import type { CordonApi } from "../api.js";
import { Approvals } from "./approvals.js";
import { Calls } from "./calls.js";
import { registerChat } from "./chat.js";
import { History } from "./history.js";
import { Indexing } from "./indexing.js";
import { Panel } from "./panel.js";
import { Proposals } from "./proposals.js";
import { RuleProblems } from "./rule-problems.js";
import { Rules } from "./rules.js";
import { describeEditor, SettingsWatch } from "./settings.js";
import { registerSetup } from "./setup.js";
import { Status } from "./status.js";
import { registerTools } from "./tools.js";
import { reportUserActs } from "./user-acts.js";
import { WindowEngine } from "./window-engine.js";

export function activate(context: vscode.ExtensionContext): CordonApi {
  const engine = new WindowEngine(
    context.asAbsolutePath("dist/worker.js"),
    describeEditor(context),
  );
  const settings = new SettingsWatch(engine, context.globalState);
  const history = new History();
  const proposals = new Proposals();
  const approvals = new Approvals(engine, history, proposals, (): boolean => panel.isVisible);
  const calls = new Calls(engine, history, approvals);
  const rules = new Rules(calls);
  const panel = new Panel(context.extensionUri, { rules, history, approvals, calls });
  context.subscriptions.push(
    engine,
    settings,
    history,
    proposals,
    approvals,
    rules,
    panel,
    new Status(calls, approvals, settings),
    new RuleProblems(calls),
    new Indexing(calls, history),
    ...reportUserActs(engine),
    ...registerTools(calls),
    ...registerSetup(context, calls, proposals),
    ...registerChat(calls, vscode.Uri.joinPath(context.extensionUri, "extension/media/cordon.svg")),
  );
  return calls.api();
}
