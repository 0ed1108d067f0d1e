/**
 * Puts the core's requests to the user. A model's host may approve by itself, so Cordon never
 * relies on its prompt.
 */

import * as vscode from "vscode";
import type { AnswerTo } from "../engine/driver.js";
import type { ApprovalRequest, Choice } from "../generated/protocol.js";
import type { History } from "./history.js";
import type { Verdict } from "../panel-messages.js";
import { asPlainText } from "../plain-text.js";
import type { Proposals } from "./proposals.js";
import type { WindowEngine } from "./window-engine.js";

/** Calls that are sent within this time of a request share its notification. */
const TOGETHER_MS = 150;
/** How long the panel gets to bring a request into view. */
const SIGHT_MS = 1500;
/** A request follows the user's typing once that has paused for so long. */
const PAUSE_MS = 400;
/** With more offers than this, a notification cuts its buttons' labels short. */
const MOST_OFFERS = 2;
const REJECT = "Reject";
const REVIEW = "Review";

type Answer = AnswerTo<"approve">;

/** This answer has the core look at a request again. */
const RECONSIDER: Answer = { approve: "reconsider" };
/** This answer has the core move the change onto what the user has typed, and ask again. */
const OUTDATED: Answer = { approve: "outdated" };

interface Waiting {
  request: ApprovalRequest;
  answer: (answer: Answer) => void;
  typing?: NodeJS.Timeout;
}

export class Approvals implements vscode.Disposable {
  /** The requests that wait, by the id of their call. */
  private readonly waiting = new Map<number, Waiting>();
  /** The calls whose requests the next notification will tell of. */
  private unannounced: number[] = [];
  /** The calls that a notification has told of. */
  private readonly announced = new Set<number>();
  private isRequestInView = false;
  private readonly typingListener = vscode.workspace.onDidChangeTextDocument((change) => {
    if (change.contentChanges.length > 0) this.noteTyping(change.document.uri);
  });
  private readonly changed = new vscode.EventEmitter<number>();
  /** Fires with the number of requests that wait. */
  readonly onDidChange = this.changed.event;

  constructor(
    private readonly engine: WindowEngine,
    private readonly history: History,
    private readonly proposals: Proposals,
    private readonly isPanelVisible: () => boolean,
  ) {}

  async ask(
    id: number,
    request: ApprovalRequest,
    patienceMs: number,
    token?: vscode.CancellationToken,
  ): Promise<Answer> {
    if (token?.isCancellationRequested) return "cancelled";
    const answered = new Promise<Answer>((answer) => this.waiting.set(id, { request, answer }));
    const listener = token?.onCancellationRequested(() =>
      this.waiting.get(id)?.answer("cancelled"),
    );
    const timer = setTimeout(() => this.waiting.get(id)?.answer("late"), patienceMs);
    this.showInHistory(id, request);
    this.changed.fire(this.waiting.size);
    // A notification cannot be taken back, so it only asks where the panel does not.
    const sight = setTimeout(() => {
      if (!this.isRequestInView) this.announce(id);
    }, SIGHT_MS);
    if (!this.isPanelVisible()) this.announce(id);
    const answer = await answered;
    for (const timeout of [timer, sight, this.waiting.get(id)?.typing]) clearTimeout(timeout);
    listener?.dispose();
    this.waiting.delete(id);
    const mayAskAgain = answer === RECONSIDER || answer === OUTDATED;
    if (!mayAskAgain) this.announced.delete(id);
    this.history.update(id, { approval: undefined });
    this.changed.fire(this.waiting.size);
    await this.proposals.close(request.hash);
    return answer;
  }

  /** A yes to a request that has been shown afresh since is dropped. */
  answer(verdicts: Verdict[], choice: Choice): void {
    for (const { id, hash: shown, ...rest } of verdicts) {
      const waiting = this.waiting.get(id);
      if (!waiting) continue;
      const { hash } = waiting.request;
      if (hash === shown || choice === "reject")
        waiting.answer({ approve: { decision: { choice, hash, ...rest } } });
    }
  }

  noteSight(isRequestInView: boolean): void {
    this.isRequestInView = isRequestInView;
  }

  notePanelHidden(): void {
    this.isRequestInView = false;
    for (const id of this.waiting.keys()) this.announce(id);
  }

  /** Has the core look again at the requests that wait, after a new grant. */
  recheck(): void {
    for (const { answer } of this.waiting.values()) answer(RECONSIDER);
  }

  async showDiff(id: number): Promise<void> {
    const request = this.waiting.get(id)?.request;
    if (request) await this.proposals.show(request);
  }

  dispose(): void {
    this.changed.dispose();
    this.typingListener.dispose();
  }

  /** The files' whole texts are left out, since only the diff editor needs them. */
  private showInHistory(id: number, request: ApprovalRequest): void {
    const files = request.files.map((file) => ({ ...file, texts: undefined }));
    const { explanation } = request;
    this.history.update(id, { approval: { ...request, files }, explanation, output: undefined });
  }

  /** A notebook's cell has the path of its notebook. */
  private noteTyping({ scheme, fsPath }: vscode.Uri): void {
    if (scheme !== "file" && scheme !== "vscode-notebook-cell") return;
    const isTypedIn = ({ absolute_path }: { absolute_path: string }) =>
      vscode.Uri.file(absolute_path).fsPath === fsPath;
    for (const waiting of this.waiting.values()) {
      if (!waiting.request.files.some(isTypedIn)) continue;
      clearTimeout(waiting.typing);
      waiting.typing = setTimeout(waiting.answer, PAUSE_MS, OUTDATED);
    }
  }

  private announce(id: number): void {
    if (this.announced.has(id)) return;
    this.announced.add(id);
    const isFirst = this.unannounced.length === 0;
    this.unannounced.push(id);
    if (isFirst) setTimeout(() => void this.notify(), TOGETHER_MS);
  }

  /** Not a dialog, which would take the next Enter of someone who is typing for a yes. */
  private async notify(): Promise<void> {
    await this.engine.caughtUp();
    const inCallOrder = this.unannounced.splice(0).sort((one, other) => one - other);
    const requests: ApprovalRequest[] = [];
    const shown: Verdict[] = [];
    for (const id of inCallOrder) {
      const request = this.waiting.get(id)?.request;
      if (!request) {
        this.announced.delete(id);
        continue;
      }
      requests.push(request);
      shown.push({ id, hash: request.hash });
    }
    if (requests.length === 0) return;

    const message = asPlainText(describe(requests));
    const offers = commonOffers(requests);
    const labels = offers.map(({ label }) => label);
    const picked = await vscode.window.showWarningMessage(message, ...labels, REJECT, REVIEW);
    if (picked === undefined) return;
    const offer = offers.find(({ label }) => label === picked);
    if (picked === REVIEW) await vscode.commands.executeCommand("cordon.panel.focus");
    else this.answerFromNotification(shown, offer?.choice ?? "reject");
  }

  /** A notification stays on screen whatever becomes of its requests. */
  private answerFromNotification(shown: Verdict[], choice: Choice): void {
    const gone = shown.filter(({ id }) => !this.waiting.has(id));
    const isRenewed = ({ id, hash }: Verdict) => {
      const waiting = this.waiting.get(id);
      return waiting !== undefined && waiting.request.hash !== hash;
    };
    const renewed = choice === "reject" ? [] : shown.filter(isRenewed);
    this.answer(shown, choice);
    for (const { id } of renewed) {
      this.announced.delete(id);
      this.announce(id);
    }
    if (renewed.length > 0)
      void vscode.window.showInformationMessage(
        "You have typed in the file since, so the request is shown afresh.",
      );
    if (gone.length === 0) return;
    const which = gone.length === shown.length ? "That request" : "One of those requests";
    void vscode.window.showInformationMessage(
      `${which} had already been answered or had ended, and that stands.`,
    );
  }
}

/**
 * Gives the offers that fit in a notification, and that every one of the requests makes. A command
 * that it cannot show whole is only allowed in the panel.
 */
function commonOffers(requests: ApprovalRequest[]): ApprovalRequest["offers"] {
  const hasCutCommand = ({ wish, command = "" }: ApprovalRequest) =>
    command !== "" && !wish.includes(`“${command}”`);
  if (requests.some(hasCutCommand)) return [];
  const isMadeByAll = (label: string) =>
    requests.every(({ offers }) => offers.some((offer) => offer.label === label));
  const offers = requests[0]?.offers ?? [];
  return offers
    .filter(({ choice }) => choice !== "file" && choice !== "folder")
    .filter(({ label }) => isMadeByAll(label))
    .slice(0, MOST_OFFERS);
}

/** The agent's own words come last, so that they cannot push a caution out of sight. */
function describe(requests: ApprovalRequest[]): string {
  const wishes = requests.map(({ wish }) => wish).join("; ");
  const cautions = new Set(requests.flatMap(({ cautions }) => cautions));
  const sentences = [`An agent wants to ${wishes}.`, ...cautions];
  const explanation = requests.length === 1 ? requests[0]?.explanation : undefined;
  if (explanation) sentences.push(`It says: “${explanation}”`);
  return sentences.join(" ");
}
