/**
 * Puts the core's requests to the user. A model's host may approve by itself, so Cordon never
 * relies on its prompt.
 */

import * as vscode from "vscode";
import type { AnswerTo } from "../engine/driver.js";
import type { ApprovalRequest, Choice } from "../generated/protocol.js";
import type { History } from "./history.js";
import { asPlainText } from "../plain-text.js";
import type { Proposals } from "./proposals.js";
import type { WindowEngine } from "./window-engine.js";

/** Calls that are sent within this time of a request share its notification. */
const TOGETHER_MS = 150;
/** With more, a notification cuts its buttons' labels short. */
const MOST_OFFERS = 2;
const REJECT = "Reject";
const REVIEW = "Review";

type Answer = AnswerTo<"approve">;

/** Has the core look at a request again. */
const RECONSIDER: Answer = { approve: "reconsider" };

interface Waiting {
  request: ApprovalRequest;
  answer: (answer: Answer) => void;
}

export class Approvals implements vscode.Disposable {
  /** The requests that wait, by the id of their call. */
  private readonly waiting = new Map<number, Waiting>();
  /** The calls whose requests the next notification will tell of. */
  private unannounced: number[] = [];
  /** The hash of the request that a notification has told of, by the id of its call. */
  private readonly announced = new Map<number, string>();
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
    const files = request.files.map((file) => ({ ...file, texts: undefined }));
    const { explanation } = request;
    this.history.update(id, { approval: { ...request, files }, explanation, output: undefined });
    this.changed.fire(this.waiting.size);
    // A notification cannot be taken back once the panel has been answered, so only one of the two
    // asks.
    if (!this.isPanelVisible()) this.announce(id, request);
    const answer = await answered;
    clearTimeout(timer);
    listener?.dispose();
    this.waiting.delete(id);
    if (answer !== RECONSIDER) this.announced.delete(id);
    this.history.update(id, { approval: undefined });
    this.changed.fire(this.waiting.size);
    await this.proposals.close(request.hash);
    return answer;
  }

  /** Each request is named with its hash, as the user was shown it. */
  answer(requests: [id: number, hash: string][], choice: Choice, reason?: string): void {
    for (const [id, hash] of requests)
      this.waiting.get(id)?.answer({ approve: { decision: { choice, hash, reason } } });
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
  }

  private announce(id: number, request: ApprovalRequest): void {
    if (this.announced.get(id) === request.hash) return;
    const isFirst = this.unannounced.length === 0;
    this.unannounced.push(id);
    if (isFirst) setTimeout(() => void this.notify(), TOGETHER_MS);
  }

  /** Not a dialog, which would take the next Enter of someone who is typing for a yes. */
  private async notify(): Promise<void> {
    await this.engine.caughtUp();
    const inCallOrder = this.unannounced.splice(0).sort((one, other) => one - other);
    const requests: ApprovalRequest[] = [];
    const shown: [id: number, hash: string][] = [];
    for (const id of inCallOrder) {
      const request = this.waiting.get(id)?.request;
      if (!request) continue;
      requests.push(request);
      shown.push([id, request.hash]);
      this.announced.set(id, request.hash);
    }
    if (requests.length === 0) return;

    const message = asPlainText(describe(requests));
    const offers = commonOffers(requests);
    const labels = offers.map(({ label }) => label);
    const picked = await vscode.window.showWarningMessage(message, ...labels, REJECT, REVIEW);
    const offer = offers.find(({ label }) => label === picked);
    if (picked === REJECT) this.answer(shown, "reject");
    else if (picked === REVIEW) await vscode.commands.executeCommand("cordon.panel.focus");
    else if (offer) this.answer(shown, offer.choice);
  }
}

/**
 * Gives the offers that fit in a notification, and that every one of the requests makes. A command
 * that it cannot show whole is only allowed in the panel.
 */
function commonOffers(requests: ApprovalRequest[]): ApprovalRequest["offers"] {
  if (requests.some(({ wish, command = "" }) => !wish.includes(`“${command}”`) && command !== ""))
    return [];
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
