/** One call: a heading that folds, and the body that fits its result. */

import { useState } from "preact/hooks";
import type { ToolResult } from "../../extension/src/generated/protocol.js";
import type { CallEntry } from "../../extension/src/panel-messages.js";
import { withVisibleControls } from "../../extension/src/plain-text.js";
import { Approval } from "./approval.js";
import { firstChangedLine } from "./code.js";
import { RunningCommand } from "./command.js";
import { Icon, PathLink } from "./parts.js";
import { ResultBody, summaryOf } from "./result.js";

const STATES = {
  running: { icon: "loading codicon-modifier-spin", label: "Running" },
  waiting: { icon: "question", label: "Waiting for you" },
  done: { icon: "pass", label: "Done" },
  failed: { icon: "error", label: "Failed" },
  refused: { icon: "circle-slash", label: "Refused" },
};

export function CallCard({ call, isRecent }: { call: CallEntry; isRecent: boolean }) {
  const [chosen, setChosen] = useState<boolean>();
  const { result, approval } = call;
  const state = stateOf(call);
  const startsOpen = isRecent || call.output !== undefined;
  const isOpen = approval !== undefined || (chosen ?? startsOpen);
  const path = result?.success && "file_path" in result ? result.file_path : undefined;
  return (
    <article class={`call ${state}`}>
      <header>
        <button
          class="fold"
          aria-expanded={isOpen}
          title={new Date(call.time).toLocaleString()}
          onClick={() => setChosen(!isOpen)}
        >
          <Icon name={isOpen ? "chevron-down" : "chevron-right"} />
          <Icon name={STATES[state].icon} label={STATES[state].label} />
          <strong>{withVisibleControls(call.tool)}</strong>
        </button>
        {result && path !== undefined ? (
          <PathLink path={path} line={lineOf(result)} />
        ) : (
          <span class="path">{withVisibleControls(call.subject)}</span>
        )}
        <span class="summary">{result && summaryOf(call.tool, result)}</span>
      </header>
      {isOpen && (
        <div class="body">
          {call.explanation !== undefined && (
            <p class="note explanation">{withVisibleControls(call.explanation)}</p>
          )}
          {approval && <Approval call={call} request={approval} />}
          {call.output !== undefined && <RunningCommand id={call.id} output={call.output} />}
          {result && <ResultBody tool={call.tool} result={result} />}
          {call.isTrimmed && <p class="note">The details of this call are no longer kept.</p>}
        </div>
      )}
    </article>
  );
}

function stateOf({ approval, isTrimmed, result }: CallEntry): keyof typeof STATES {
  if (approval) return "waiting";
  if (isTrimmed) return "done";
  if (!result) return "running";
  if (!result.success) return "refused";
  return "exit_code" in result && result.exit_code !== 0 ? "failed" : "done";
}

function lineOf(result: ToolResult): number | undefined {
  if ("diff" in result) return firstChangedLine(result.diff ?? "");
  if ("lines_shown" in result) return result.lines_shown?.[0] || undefined;
  return undefined;
}
