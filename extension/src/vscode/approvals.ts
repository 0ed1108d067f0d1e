/** Puts the core's requests to the user. A model's host may approve by itself, so Cordon never relies on its prompt. */

import * as vscode from "vscode";
import type { Answer, ApprovalRequest, Choice } from "../generated/protocol.js";
import type { History } from "./history.js";
import { asPlainText } from "../plain-text.js";
import type { Proposals } from "./proposals.js";

/** Requests that come within this time share one notification. */
const TOGETHER_MS = 150;
const [REJECT, REVIEW] = ["Reject", "Review"];

interface Waiting {
  request: ApprovalRequest;
  answer: (answer: Answer) => void;
}

export class Approvals implements vscode.Disposable {
  /** By the call's id. */
  private readonly waiting = new Map<number, Waiting>();
  /** Those that no notification has told of yet, and the hashes of those that one has. */
  private unannounced: number[] = [];
  private readonly announced = new Map<number, string>();
  private readonly changed = new vscode.EventEmitter<number>();
  /** Fires with the number of requests that wait. */
  readonly onDidChange = this.changed.event;

  constructor(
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
    if (token?.isCancellationRequested) return { answer: "cancelled" };
    const answered = new Promise<Answer>((answer) => this.waiting.set(id, { request, answer }));
    const listener = token?.onCancellationRequested(() => this.waiting.get(id)?.answer({ answer: "cancelled" }));
    const timer = setTimeout(() => this.waiting.get(id)?.answer({ answer: "late" }), patienceMs);
    const files = request.files.map((file) => ({ ...file, texts: undefined }));
    this.history.update(id, { approval: { ...request, files }, explanation: request.explanation });
    this.changed.fire(this.waiting.size);
    // A notification cannot be taken back once the panel has been answered, so only one of the two asks.
    const needsNotice = !this.isPanelVisible() && this.announced.get(id) !== request.hash;
    if (needsNotice && this.unannounced.push(id) === 1) setTimeout(() => void this.notify(), TOGETHER_MS);
    const answer = await answered;
    clearTimeout(timer);
    listener?.dispose();
    this.waiting.delete(id);
    if (answer.answer !== "granted") this.announced.delete(id);
    this.history.update(id, { approval: undefined });
    this.changed.fire(this.waiting.size);
    await this.proposals.close(request.hash);
    return answer;
  }

  /** Each request is named with its hash, as the user was shown it. */
  answer(requests: [id: number, hash: string][], choice: Choice, reason?: string): void {
    for (const [id, hash] of requests) this.waiting.get(id)?.answer({ answer: "approval", choice, hash, reason });
  }

  /** Has the core look again at the requests that wait, after a new grant. */
  recheck(): void {
    for (const { answer } of this.waiting.values()) answer({ answer: "granted" });
  }

  async showDiff(id: number): Promise<void> {
    const request = this.waiting.get(id)?.request;
    if (request) await this.proposals.show(request);
  }

  dispose(): void {
    this.changed.dispose();
  }

  /** Not a dialog, which would take the next Enter of someone who is typing for a yes. */
  private async notify(): Promise<void> {
    const shown = this.unannounced.splice(0).flatMap((id) => {
      const request = this.waiting.get(id)?.request;
      return request ? [{ id, request }] : [];
    });
    const [first] = shown;
    if (!first) return;
    for (const { id, request } of shown) this.announced.set(id, request.hash);
    const isForAll = (label: string) =>
      shown.every(({ request }) => request.offers.some((offer) => offer.label === label));
    const offers = first.request.offers.filter(
      ({ choice, label }) => (choice === "once" || choice === "session") && isForAll(label),
    );
    const message = asPlainText(describe(shown.map(({ request }) => request)));
    const picked = await vscode.window.showWarningMessage(message, ...offers.map(({ label }) => label), REJECT, REVIEW);
    const choice = picked === REJECT ? "reject" : offers.find(({ label }) => label === picked)?.choice;
    if (choice)
      this.answer(
        shown.map(({ id, request }) => [id, request.hash]),
        choice,
      );
    if (picked === REVIEW) await vscode.commands.executeCommand("cordon.panel.focus");
  }
}

/** The agent's own words come last, so that they cannot push a caution out of sight. */
function describe(requests: ApprovalRequest[]): string {
  const cautions = new Set(requests.flatMap(({ cautions }) => cautions));
  const explanation = requests.length === 1 ? requests[0]?.explanation : undefined;
  return [
    `An agent wants to ${requests.map(({ wish }) => wish).join("; ")}.`,
    ...cautions,
    explanation && `It says: “${explanation}”`,
  ].join(" ");
}
