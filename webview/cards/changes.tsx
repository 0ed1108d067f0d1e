/** A change's files, and the buttons that take it back. */

import { useState } from "preact/hooks";
import type {
  Authorship,
  ChangedFile,
  CommandResult,
} from "../../extension/src/generated/protocol.js";
import { withVisibleControls } from "../../extension/src/plain-text.js";
import { command } from "../editor.js";
import { SteadyButton } from "../steady.js";
import { Icon, PathLink, Problem } from "./parts.js";
import { Items } from "./search.js";

const ICONS = {
  create: "diff-added",
  update: "diff-modified",
  delete: "diff-removed",
  move: "diff-renamed",
};

export function ActionIcon({ action }: Pick<ChangedFile, "action">) {
  return <Icon name={ICONS[action]} label={action} />;
}

export function Files({ files }: { files: ChangedFile[] }) {
  const item = ({ file_path, action, from }: ChangedFile) => (
    <li>
      <ActionIcon action={action} />
      {from !== undefined && <span class="path">{withVisibleControls(from)} →</span>}
      {action === "delete" ? (
        <span class="path">{withVisibleControls(file_path)}</span>
      ) : (
        <PathLink path={file_path} />
      )}
    </li>
  );
  return <Items items={files} draw={item} />;
}

interface UndoProps {
  change_id: string;
  /** Whether the change took another back, so that to undo it is to redo that. */
  isUndo: boolean;
  /** Whether later changes follow it. */
  hasLater?: boolean;
  onDone?: () => void;
}

/** Redo lies at the other edge, so that no second click on Undo can land on it. */
export function UndoButtons({ change_id, isUndo, hasLater, onDone }: UndoProps) {
  const [result, setResult] = useState<CommandResult<"undo"> | "asked">();
  const undo = (since: boolean) => {
    setResult("asked");
    void command("undo", { change_id, since }).then(setResult).then(onDone);
  };
  const outcome = isUndo ? "Redone." : "Undone.";
  if (result === "asked" || result?.success)
    return (
      <p class="note actions" role="status">
        {result === "asked" ? "…" : outcome}
      </p>
    );
  return (
    <>
      <div class={isUndo ? "actions far" : "actions"}>
        <SteadyButton class="link" onPress={() => undo(false)}>
          {isUndo ? "Redo" : "Undo"}
        </SteadyButton>
        {hasLater && !isUndo && (
          <SteadyButton class="link" onPress={() => undo(true)}>
            Undo everything since here
          </SteadyButton>
        )}
      </div>
      <Problem result={result} />
    </>
  );
}

/** Who made a change, and the reason that they gave. */
export function Author({ author, tool, explanation }: Authorship) {
  return (
    <p class="note">
      {withVisibleControls(author ? `${tool}, by ${author}` : tool)}
      {explanation && <span class="explanation">: {withVisibleControls(explanation)}</span>}
    </p>
  );
}
