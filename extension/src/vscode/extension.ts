/** The extension's entry. It only wires. */

import * as vscode from "vscode";
import type { CordonApi } from "../api.js";
import { Approvals } from "./approvals.js";
import { Calls } from "./calls.js";
import { registerChat } from "./chat.js";
import { History } from "./history.js";
import { HistoryFile } from "./history-file.js";
import { Indexing } from "./indexing.js";
import { Panel } from "./panel.js";
import { Proposals } from "./proposals.js";
import { Pulse } from "./pulse.js";
import { Review } from "./review/review.js";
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
  const pulse = new Pulse(engine);
  const review = new Review(calls, pulse, (): Promise<void> => panel.showReview());
  const panel = new Panel(context.extensionUri, { rules, history, approvals, calls, review });
  context.subscriptions.push(
    engine,
    settings,
    history,
    proposals,
    approvals,
    rules,
    panel,
    pulse,
    review,
    new Status(calls, pulse, approvals, settings),
    new RuleProblems(calls),
    new Indexing(calls, history),
    ...reportUserActs(engine),
    ...registerSetup(context, calls, proposals),
  );
  if (context.storageUri) {
    const file = vscode.Uri.joinPath(context.storageUri, "calls.json");
    context.subscriptions.push(new HistoryFile(file, history, calls));
  }
  // Some editors that take VS Code's extensions have neither.
  const { lm, chat } = vscode as Partial<typeof vscode>;
  const icon = vscode.Uri.joinPath(context.extensionUri, "extension/media/icon.png");
  if (lm && "registerTool" in lm) context.subscriptions.push(...registerTools(calls));
  if (chat && "createChatParticipant" in chat)
    context.subscriptions.push(...registerChat(calls, icon));
  return calls.api();
}
