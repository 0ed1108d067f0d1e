/** Something that waits for the user, with its diff, of which they can untick files and hunks. */

import type {
  ApprovalRequest,
  Choice,
  RequestedFile,
} from "../../extension/src/generated/protocol.js";
import type { CallEntry } from "../../extension/src/panel-messages.js";
import { withVisibleControls } from "../../extension/src/plain-text.js";
import { draftOf, piecesOf, setDraft, useDrafts, verdictOn } from "../drafts.js";
import { send } from "../editor.js";
import { useSight } from "../sight.js";
import { SteadyButton } from "../steady.js";
import { ActionIcon } from "./changes.js";
import { Diff, Text } from "./code.js";
import { plural, Warning } from "./parts.js";

interface RequestProps {
  call: CallEntry;
  request: ApprovalRequest;
}

export function Approval({ call, request }: RequestProps) {
  useDrafts();
  const { files, command } = request;
  return (
    <div class="approval" role="group" aria-label="A request that waits for you" tabIndex={-1}>
      {command !== undefined && <Text content={command} firstLine={1} isWhole />}
      {files.map((file) => (
        <FileRequest call={call} file={file} isAlone={files.length === 1} />
      ))}
      {isCut(request) && <Warning text="This is too long to show in full here." />}
      {files.some(({ hunks }) => hunks.length > 0) && (
        <button class="link" onClick={() => send({ type: "diff", id: call.id })}>
          Open in the Diff Editor
        </button>
      )}
      <Decision key={request.hash} call={call} request={request} />
    </div>
  );
}

/** Whether the core has left some hunks or files out of the diffs that are shown. */
function isCut({ files, diff }: ApprovalRequest): boolean {
  const lacksHunks = files.some((file) => piecesOf(file).hunks.length < file.hunks.length);
  const shownChars = files.reduce((sum, file) => sum + file.diff.length, 0);
  return lacksHunks || diff.length > shownChars;
}

interface FileRequestProps {
  call: CallEntry;
  file: RequestedFile;
  isAlone: boolean;
}

function FileRequest({ call, file, isAlone }: FileRequestProps) {
  const { head, hunks } = piecesOf(file);
  const isLeftOut = draftOf(call).unticked.includes(file.file_path);
  const hasChoice = file.can_untick_hunks && hunks.length > 1;
  const name = withVisibleControls(file.from ? `${file.from} → ${file.file_path}` : file.file_path);
  return (
    <section class={isLeftOut ? "part left-out" : "part"}>
      {!isAlone && (
        <label class="tick">
          <Tick call={call} name={file.file_path} isFixed={!file.can_untick} />
          <ActionIcon action={file.action} /> <strong>{name}</strong>
        </label>
      )}
      {file.diff !== "" && <Diff diff={hasChoice ? head : file.diff} isWhole />}
      {hasChoice &&
        hunks.map((hunk, index) => (
          <section class={draftOf(call).unticked.includes(hunk.name) ? "left-out" : ""}>
            <label class="tick note">
              <Tick call={call} name={hunk.name} isFixed={isLeftOut} />
              Hunk {index + 1} of {file.hunks.length}
            </label>
            <Diff diff={hunk.diff} isWhole />
          </section>
        ))}
    </section>
  );
}

function Tick({ call, name, isFixed }: { call: CallEntry; name: string; isFixed: boolean }) {
  const { unticked } = draftOf(call);
  const others = unticked.filter((other) => other !== name);
  return (
    <input
      type="checkbox"
      checked={!unticked.includes(name)}
      disabled={isFixed}
      onChange={({ currentTarget }) =>
        setDraft(call, { unticked: currentTarget.checked ? others : [...others, name] })
      }
    />
  );
}

/**
 * The decision stays in view with any part of its request, so that the path and the cautions are
 * beside the buttons.
 */
function Decision({ call, request }: RequestProps) {
  // An empty change draws the page again, which may then offer to allow all requests at once.
  const element = useSight(request.hash, () => setDraft(call, {}));
  const verdict = verdictOn(call, request);
  const answer = (choice: Choice) =>
    send({ type: "answer", verdicts: [verdictOn(call, request)], choice });
  const leftOut = verdict.unticked?.length ?? 0;
  const offers: ApprovalRequest["offers"] =
    leftOut > 0 ? [{ choice: "once", label: "Allow the Ticked Parts" }] : request.offers;
  const rejectOnEnter = ({ key, isComposing }: KeyboardEvent) => {
    if (key === "Enter" && !isComposing && leftOut === 0) answer("reject");
  };
  return (
    <div class="decision" ref={element}>
      <p>An agent wants to {withVisibleControls(request.wish)}.</p>
      {request.cautions.map((caution) => (
        <Warning text={caution} />
      ))}
      {leftOut > 0 && <p class="note">You leave out all or a part of {plural(leftOut, "file")}.</p>}
      <div class="choices">
        {offers.map(({ choice, label }) => (
          <SteadyButton
            key={label}
            class={choice === "once" ? "primary" : "secondary"}
            onPress={() => answer(choice)}
          >
            {withVisibleControls(label)}
          </SteadyButton>
        ))}
      </div>
      <div class="choices">
        <input
          aria-label="A reason for the agent"
          placeholder="Why not? The agent is told."
          value={verdict.reason}
          onInput={({ currentTarget }) => setDraft(call, { reason: currentTarget.value })}
          onKeyDown={rejectOnEnter}
        />
        <SteadyButton class="secondary" onPress={() => answer("reject")}>
          Reject
        </SteadyButton>
      </div>
    </div>
  );
}
