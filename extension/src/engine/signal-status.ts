/** The exit status of a process that a signal has ended. */

import { constants } from "node:os";

/** A shell reports a death by a signal as this plus the signal's number. */
const SIGNAL_STATUS = 128;

export function statusOfSignal(signal: NodeJS.Signals): number {
  return SIGNAL_STATUS + constants.signals[signal];
}
