/**
 * Ends what a call waits for. Its flag is one shared number, so another thread can cancel it while
 * the core runs.
 */

import { once } from "node:events";

export type CancelFlag = Int32Array;

/** How often something that waits looks at its flag. */
export const CANCEL_POLL_MS = 50;

export function newCancelFlag(): CancelFlag {
  return new Int32Array(new SharedArrayBuffer(4));
}

export function cancel(flag: CancelFlag | undefined): void {
  if (flag) Atomics.store(flag, 0, 1);
}

export function isCancelled(flag: CancelFlag | undefined): boolean {
  return flag !== undefined && Atomics.load(flag, 0) !== 0;
}

/** Gives up on `act`, and aborts its signal, once `isOver` says so or the call is cancelled. */
export async function until<T>(
  isOver: () => boolean,
  flag: CancelFlag | undefined,
  act: (signal: AbortSignal) => Promise<T>,
): Promise<T | "late" | "cancelled"> {
  const abort = new AbortController();
  const watch = setInterval(() => {
    if (isCancelled(flag) || isOver()) abort.abort();
  }, CANCEL_POLL_MS);
  const aborted = once(abort.signal, "abort");
  const givenUp = aborted.then(() => (isCancelled(flag) ? "cancelled" : "late"));
  try {
    const outcome = await Promise.race([act(abort.signal), givenUp]);
    return abort.signal.aborted ? await givenUp : outcome;
  } finally {
    clearInterval(watch);
  }
}

/** Gives a function that says whether so much time has passed. */
export function deadline(milliseconds: number): () => boolean {
  const end = performance.now() + milliseconds;
  return () => performance.now() >= end;
}
