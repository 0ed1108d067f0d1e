/** What agents have changed and the user has not yet kept, by file. */

import { useState } from "preact/hooks";
import type { CommandResult, ReviewedFile } from "../../extension/src/generated/protocol.js";
import { withVisibleControls } from "../../extension/src/plain-text.js";
import { ActionIcon, Author } from "../cards/changes.js";
import { plural, Problem } from "../cards/parts.js";
import { command, send, useCommand } from "../editor.js";
import { SteadyButton } from "../steady.js";

const PAGE = 100;
/** Of the changes to one file, so many of the newest are named. */
const NAMED = 3;

type Decide = (verdict: "keep" | "revert", files: ReviewedFile[]) => void;

export function Review({ revision }: { revision: number }) {
  const [most, setMost] = useState(PAGE);
  const [result, refresh] = useCommand("review", {}, revision);
  const [outcome, setOutcome] = useState<CommandResult<"keep" | "revert">>();
  const files = result?.success ? result.files : [];
  const decide: Decide = (verdict, decided) => {
    const named = decided.map(({ key, newest }) => ({ key, newest }));
    void command(verdict, { files: named }).then(setOutcome).then(refresh);
  };
  return (
    <>
      {files.length > 0 && (
        <div class="tools" key={files.map(({ newest }) => newest).join()}>
          <button class="link" onClick={() => send({ type: "review" })}>
            Compare {plural(files.length, "file")}
          </button>
          <span class="summary" />
          <SteadyButton class="primary" onPress={() => decide("keep", files)}>
            Keep All
          </SteadyButton>
          <SteadyButton class="secondary" onPress={() => decide("revert", files)}>
            Undo All
          </SteadyButton>
        </div>
      )}
      <main aria-label="Review">
        <Problem result={result?.success ? outcome : result} />
        {result?.success && files.length === 0 && (
          <p class="empty">
            Nothing waits for review. What agents change shows here until you keep it or undo it.
          </p>
        )}
        {files.slice(0, most).map((file) => (
          <Entry key={`${file.key} ${file.newest}`} file={file} decide={decide} />
        ))}
        {files.length > most && (
          <button class="link more" onClick={() => setMost(most + PAGE)}>
            Show more files
          </button>
        )}
      </main>
    </>
  );
}

function Entry({ file, decide }: { file: ReviewedFile; decide: Decide }) {
  const { file_path, absolute_path, action, from, lines, changes } = file;
  const earlier = changes.length - NAMED;
  return (
    <article class="entry">
      <header>
        <ActionIcon action={action} />
        <button class="link path" onClick={() => send({ type: "review", path: absolute_path })}>
          {withVisibleControls(file_path)}
        </button>
        <span class="summary">{lines && `+${lines[0]} −${lines[1]}`}</span>
      </header>
      {from !== undefined && <p class="note">Moved from {withVisibleControls(from)}</p>}
      {file.remark && <p class="note">{withVisibleControls(file.remark)}</p>}
      {earlier > 0 && <p class="note">{plural(earlier, "earlier change")}, and then</p>}
      {changes.slice(-NAMED).map((change) => (
        <Author {...change} />
      ))}
      <div class="actions">
        <SteadyButton
          class="link"
          title={`Keep the changes to ${file_path}`}
          onPress={() => decide("keep", [file])}
        >
          Keep
        </SteadyButton>
        <SteadyButton
          class="link"
          title={`Undo the changes to ${file_path}`}
          onPress={() => decide("revert", [file])}
        >
          Undo
        </SteadyButton>
      </div>
    </article>
  );
}
