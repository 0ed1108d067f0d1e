/** Keeps a signal to stop from ending the process in the middle of a change. */

import { setImmediate as nextTurn } from "node:timers/promises";
import { statusOfSignal } from "../engine/signal-status.js";

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/**
 * The core writes a change, or rolls it back, in one synchronous run, and Node calls a listener
 * only between runs. Searches and waits leave this thread free, and so end at once.
 */
export function stopBetweenChanges(): void {
  for (const signal of STOP_SIGNALS) process.once(signal, () => stop(signal));
  // Node would otherwise exit without a look at a signal that came during its last run.
  process.once("beforeExit", () => void heedSignals());
}

/** Has the first of each signal call `listener`, with the status that a shell would report for it. */
export function insteadOfStopping(listener: (status: number) => void): void {
  for (const signal of STOP_SIGNALS) {
    process.removeAllListeners(signal);
    process.once(signal, () => listener(statusOfSignal(signal)));
  }
}

/** Ends the process if a signal has come. Node looks for one between any two turns of its loop. */
export async function heedSignals(): Promise<void> {
  await nextTurn();
  await nextTurn();
}

/** The listener is gone by now, so the signal has its usual effect. */
function stop(signal: (typeof STOP_SIGNALS)[number]): void {
  if (process.platform !== "win32") process.kill(process.pid, signal);
  // Windows has no death by a signal, and a container's first process is spared one.
  process.exit(statusOfSignal(signal));
}
