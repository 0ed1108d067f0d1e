/** The journal: every change, by whichever agent or door, with its diff and its Undo. */

import { useState } from "preact/hooks";
import { Author, Files, UndoButtons } from "../cards/changes.js";
import { Diff } from "../cards/code.js";
import { Problem, timeOf } from "../cards/parts.js";
import { useCommand } from "../editor.js";

const PAGE = 50;
/** So many of the newest show their diffs unasked. */
const UNFOLDED = 5;

export function Changes({ revision }: { revision: number }) {
  const [most, setMost] = useState(PAGE);
  const [result, refresh] = useCommand("changes", { most }, revision);
  const changes = result?.success ? result.changes : [];
  return (
    <main aria-label="Changes">
      <Problem result={result} />
      {result?.success && changes.length === 0 && (
        <p class="empty">No agent has changed a file here yet.</p>
      )}
      {changes.map((change, index) => (
        <article key={change.change_id} class="entry">
          <header>
            <Author {...change} /> {change.is_undone && <span class="badge">undone</span>}
            <span class="summary">{timeOf(change.time)}</span>
          </header>
          <Files files={change.files} />
          <FoldedDiff change_id={change.change_id} startsOpen={index < UNFOLDED} />
          {!change.is_undone && (
            <UndoButtons
              change_id={change.change_id}
              isUndo={change.is_undo}
              hasLater={index > 0}
              onDone={() => void refresh()}
            />
          )}
        </article>
      ))}
      {changes.length === most && (
        <button class="link more" onClick={() => setMost(most + PAGE)}>
          Show earlier changes
        </button>
      )}
    </main>
  );
}

function FoldedDiff({ change_id, startsOpen }: { change_id: string; startsOpen: boolean }) {
  const [isOpen, setOpen] = useState(startsOpen);
  if (isOpen) return <LoadedDiff change_id={change_id} />;
  return (
    <button class="link more" onClick={() => setOpen(true)}>
      Show the diff
    </button>
  );
}

function LoadedDiff({ change_id }: { change_id: string }) {
  const [result] = useCommand("change_diff", { change_id }, 0);
  return result?.success ? <Diff diff={result.diff} /> : <Problem result={result} />;
}
