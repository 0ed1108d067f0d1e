/** A command's output, while it runs and afterwards. */

import { useState } from "preact/hooks";
import type { ToolOutputs } from "../../extension/src/generated/protocol.js";
import { withVisibleControls } from "../../extension/src/plain-text.js";
import { send } from "../editor.js";
import { Files } from "./changes.js";
import { plural } from "./parts.js";

/** The end of the output tells most. */
const LAST_LINES = 14;

export function RunningCommand({ id, output }: { id: number; output: string }) {
  return (
    <>
      <Output output={output} />
      <div class="actions">
        <button class="link" onClick={() => send({ type: "stop", id })}>
          Stop
        </button>
      </div>
    </>
  );
}

export function EndedCommand({ output, files }: ToolOutputs["run"]) {
  return (
    <>
      {output === "" ? <p class="note">It printed nothing.</p> : <Output output={output} />}
      {files.length > 0 && <Files files={files} />}
    </>
  );
}

export function commandSummary({ exit_code, timed_out, files }: ToolOutputs["run"]): string {
  const ending = timed_out ? "timed out" : `exit ${exit_code}`;
  return files.length > 0 ? `${ending}, ${plural(files.length, "file")}` : ending;
}

function Output({ output }: { output: string }) {
  const [isWhole, setWhole] = useState(false);
  if (output === "") return null;
  const lines = output.replace(/\n$/, "").split("\n");
  const earlier = isWhole ? 0 : Math.max(0, lines.length - LAST_LINES);
  return (
    <>
      {earlier > 0 && (
        <button class="link" onClick={() => setWhole(true)}>
          Show {plural(earlier, "earlier line")}
        </button>
      )}
      <pre class="code output" tabIndex={0} aria-label="The command's output">
        {lines.slice(earlier).map(withVisibleControls).join("\n")}
      </pre>
    </>
  );
}
