/** The line to the extension. */

import { useEffect, useRef, useState } from "preact/hooks";
import type {
  CommandArgs,
  CommandName,
  CommandResult,
} from "../extension/src/generated/protocol.js";
import type { FromPanel, ToPanel } from "../extension/src/panel-messages.js";
import type { Draft } from "./drafts.js";

/** What outlasts the page, which the editor drops while the view is hidden. */
interface Kept {
  /** The text in the call box. */
  draft?: string;
  page?: string;
  /** What has been typed and unticked in each request. */
  drafts?: Record<string, Draft>;
}

const REFRESH_MS = 300;
const editor = acquireVsCodeApi<Kept>();
const awaited = new Map<number, (result: CommandResult) => void>();
let nextId = 1;

export function send(message: FromPanel): void {
  editor.postMessage(message);
}

export function listen(receive: (message: ToPanel) => void): void {
  window.addEventListener("message", ({ data }: MessageEvent<ToPanel>) => {
    if (data.type !== "result") return receive(data);
    awaited.get(data.id)?.(data.result);
    awaited.delete(data.id);
  });
  send({ type: "ready" });
}

export function command<C extends CommandName>(
  tool: C,
  args: CommandArgs[C],
): Promise<CommandResult<C>> {
  const id = nextId++;
  send({ type: "command", id, tool, args });
  return new Promise((resolve) => awaited.set(id, resolve));
}

/**
 * Gives a command's latest result, and a function that asks for it again. A new `revision` also
 * asks again, but not too often.
 */
export function useCommand<C extends CommandName>(tool: C, args: CommandArgs[C], revision: number) {
  const [result, setResult] = useState<CommandResult<C>>();
  const due = useRef(0);
  const refresh = () => command(tool, args).then(setResult);
  useEffect(() => {
    const delay = Math.max(0, due.current - Date.now());
    const timer = setTimeout(() => {
      due.current = Date.now() + REFRESH_MS;
      void refresh();
    }, delay);
    return () => clearTimeout(timer);
  }, [revision, JSON.stringify(args)]);
  return [result, refresh] as const;
}

export function kept(): Kept {
  return editor.getState() ?? {};
}

export function keep(change: Kept): void {
  editor.setState({ ...kept(), ...change });
}
