/** Runs the core's chores in the pauses between calls. */

import type { CancelFlag } from "./host.js";

/** An agent's calls often come in a burst. */
const QUIET_MS = 30;

export class Chores {
  private calls = 0;
  private timer: NodeJS.Timeout | undefined;
  private cancelFlag: CancelFlag | undefined;
  private hasEnded = false;

  constructor(private readonly run: (cancelFlag: CancelFlag) => void) {}

  /** Keeps them out of a call's way. */
  async around<T>(call: () => Promise<T>): Promise<T> {
    this.calls++;
    this.interrupt();
    try {
      return await call();
    } finally {
      if (--this.calls === 0 && !this.hasEnded) this.timer = setTimeout(() => this.start(), QUIET_MS).unref();
    }
  }

  /** A chore that is under way would keep the process alive. */
  end(): void {
    this.hasEnded = true;
    this.interrupt();
  }

  private start(): void {
    this.cancelFlag = new Int32Array(new SharedArrayBuffer(4));
    this.run(this.cancelFlag);
  }

  private interrupt(): void {
    clearTimeout(this.timer);
    if (this.cancelFlag) Atomics.store(this.cancelFlag, 0, 1);
  }
}
