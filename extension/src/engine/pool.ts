/**
 * The threads that do the core's long work. They keep nothing of a session, so all of a process's
 * engines share them.
 */

import { availableParallelism } from "node:os";
import { join } from "node:path";
import type { Order, Work } from "../generated/protocol.js";
import { CANCEL_POLL_MS, type CancelFlag, deadline, isCancelled } from "./cancel.js";
import type { AnswerTo } from "./driver.js";
import type { JobWorker } from "./job-worker.js";
import { Thread } from "./thread.js";

export const WORKERS = Math.min(availableParallelism(), 8);

/** A job that nobody waits for any more gets this long to end by itself. */
const ABANDONED_MS = 1000;

let threads: Thread<JobWorker>[] | undefined;

/** The jobs of one call. */
export class Jobs {
  private readonly finished: AnswerTo<"work">[] = [];
  private readonly running = new Map<number, Thread<JobWorker>>();
  private wake: () => void = () => undefined;
  private hasEnded = false;

  constructor(
    private readonly folder: string,
    private readonly module: WebAssembly.Module,
    private readonly cancelFlag: CancelFlag | undefined,
  ) {}

  /** Starts the orders, and gives the first of all jobs to finish. */
  async next({ orders, patience_ms }: Work): Promise<AnswerTo<"work">> {
    for (const order of orders) void this.run(order);
    const isLate = deadline(patience_ms);
    for (;;) {
      const answer = this.finished.shift();
      if (answer) return answer;
      if (isCancelled(this.cancelFlag)) return "cancelled";
      if (isLate()) return "late";
      const timer = setTimeout(() => this.wake(), CANCEL_POLL_MS);
      await new Promise<void>((resolve) => (this.wake = resolve));
      clearTimeout(timer);
    }
  }

  /** A regular expression cannot be interrupted, so a thread that is stuck in one is replaced. */
  end(): void {
    this.hasEnded = true;
    if (this.running.size === 0) return;
    const replaceStuck = () => this.running.forEach((thread) => thread.dispose());
    setTimeout(replaceStuck, ABANDONED_MS).unref();
  }

  private async run({ id, parses, bytes: order }: Order): Promise<void> {
    threads ??= Array.from(
      { length: WORKERS },
      () => new Thread(join(this.folder, "job-worker.js"), () => this.module),
    );
    const attempt = (pool: Thread<JobWorker>[]) => {
      const thread = pool.reduce((best, other) => (other.load < best.load ? other : best));
      this.running.set(id, thread);
      return thread.request("work", order, parses, this.cancelFlag).catch(() => undefined);
    };
    let bytes = await attempt(threads);
    // Try once more, since the thread may have been replaced because of another call's job.
    if (!bytes && !this.hasEnded) bytes = await attempt(threads);
    this.running.delete(id);
    this.finished.push(bytes ? { work: { id, bytes } } : "failed");
    this.wake();
  }
}
