/** Something that waits for the user, with its diff. */

import { useState } from "preact/hooks";
import type { ApprovalRequest, Choice } from "../../extension/src/generated/protocol.js";
import { withVisibleControls } from "../../extension/src/plain-text.js";
import { send } from "../editor.js";
import { Files } from "./changes.js";
import { Diff, Text } from "./code.js";
import { Warning } from "./parts.js";

export function Approval({ id, request }: { id: number; request: ApprovalRequest }) {
  const [reason, setReason] = useState("");
  const answer = (choice: Choice) =>
    send({ type: "answer", requests: [[id, request.hash]], choice, reason });
  return (
    <div class="approval" role="group" aria-label="A request that waits for you" tabIndex={-1}>
      <p>An agent wants to {withVisibleControls(request.wish)}.</p>
      {request.cautions.map((caution) => (
        <Warning text={caution} />
      ))}
      {request.command !== undefined && <Text content={request.command} firstLine={1} isWhole />}
      {request.files.length > 3 && <Files files={request.files} />}
      {request.diff !== "" && <Diff diff={request.diff} isWhole />}
      {request.files.length > 0 && (
        <button class="link" onClick={() => send({ type: "diff", id })}>
          Open in the Diff Editor
        </button>
      )}
      <div class="choices">
        {request.offers.map(({ choice, label }) => (
          <button
            class={choice === "once" ? "primary" : "secondary"}
            onClick={() => answer(choice)}
          >
            {withVisibleControls(label)}
          </button>
        ))}
      </div>
      <div class="choices">
        <input
          aria-label="A reason for the agent"
          placeholder="Why not? The agent is told."
          value={reason}
          onInput={({ currentTarget }) => setReason(currentTarget.value)}
          onKeyDown={({ key }) => key === "Enter" && answer("reject")}
        />
        <button class="secondary" onClick={() => answer("reject")}>
          Reject
        </button>
      </div>
    </div>
  );
}
