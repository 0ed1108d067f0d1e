/** What the extension and its panel say to each other. */

import type {
  ApprovalRequest,
  Choice,
  CommandArgs,
  CommandName,
  CommandResult,
  ToolResult,
  Unticked,
} from "./generated/protocol.js";

/** The extension and its panel each keep this many of the latest calls. */
export const MOST_CALLS = 10_000;

/** One call, from its start to its result. */
export interface CallEntry {
  id: number;
  time: number;
  tool: string;
  /** What the call is about, as it was sent: mostly a path. */
  subject: string;
  explanation?: string;
  /** Set while the call waits for the user. */
  approval?: ApprovalRequest;
  /** Set while its command runs: the end of the masked output so far. */
  output?: string;
  result?: ToolResult;
  /** Whether the call succeeded, and its result has been dropped to save memory. */
  isTrimmed?: boolean;
}

/** The user's word on one request, which is named with its hash as they were shown it. */
export interface Verdict {
  id: number;
  hash: string;
  reason?: string;
  unticked?: Unticked[];
}

export type ToPanel =
  | { type: "turn"; page: "Review" }
  /** Calls that are new to the page, or have changed. */
  | { type: "calls"; calls: CallEntry[] }
  /** A piece of the next `data` that the following calls have empty. */
  | { type: "data"; piece: string; isLast: boolean }
  | { type: "result"; id: number; result: CommandResult };

export type FromPanel =
  | { type: "ready" }
  | { type: "run"; request: string }
  | { type: "open"; path: string; line?: number }
  | { type: "allow"; path: string }
  | { type: "answer"; verdicts: Verdict[]; choice: Choice }
  | { type: "sight"; isRequestInView: boolean }
  /** Opens what waits for review in the diff editor: one file by its absolute path, or all. */
  | { type: "review"; path?: string }
  | { type: "diff"; id: number }
  | { type: "stop"; id: number }
  | { type: "command"; id: number; tool: CommandName; args: CommandArgs[CommandName] }
  | { type: "settings" };

/** Gives the same call with another `data` for each image or PDF in it. */
export function withData(call: CallEntry, change: (data: string) => string | undefined): CallEntry {
  const changed = <T>(file: T): T => {
    const { data, files } = Object(file) as { data?: string; files?: unknown[] };
    if (data !== undefined) return { ...file, data: change(data) };
    if (files) return { ...file, files: files.map(changed) };
    return file;
  };
  return { ...call, result: changed(call.result) };
}
