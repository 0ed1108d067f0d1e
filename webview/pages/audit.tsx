/** The audit log in words, the newest record first. */

import { useState } from "preact/hooks";
import type { CommandResult, InWords } from "../../extension/src/generated/protocol.js";
import { withVisibleControls } from "../../extension/src/plain-text.js";
import { Icon, Problem, timeOf } from "../cards/parts.js";
import { command, useCommand } from "../editor.js";
import { useFilter } from "./filter.js";

const PAGE = 200;

export function Audit({ revision }: { revision: number }) {
  const [most, setMost] = useState(PAGE);
  const [text, setText] = useState("");
  const { controls, chosen } = useFilter();
  // A filter may have to go through the whole log, so that is not done again and again.
  const isFiltered = text !== "" || chosen.tool !== undefined || chosen.refused !== undefined;
  const [result] = useCommand("audit_list", { most, text, ...chosen }, isFiltered ? 0 : revision);
  const [verdict, setVerdict] = useState<CommandResult<"audit_verify">>();
  const rows = result?.success
    ? result.in_words.map((words, at) => row(words, result.records[at]))
    : [];
  return (
    <>
      <div class="tools">
        {controls}
        <input
          aria-label="Search the log"
          placeholder="A file, a grant, a word"
          value={text}
          onInput={({ currentTarget }) => setText(currentTarget.value)}
        />
        <button class="secondary" onClick={() => void command("audit_verify", {}).then(setVerdict)}>
          Verify
        </button>
      </div>
      <main aria-label="Audit log">
        <Problem result={verdict?.success === false ? verdict : result} />
        {verdict?.success && (
          <p class="entry good" role="status">
            <Icon name="verified" /> {verdict.message}
          </p>
        )}
        {result?.success && rows.length === 0 && <p class="empty">The log has no such record.</p>}
        {rows.toReversed()}
        {rows.length === most && (
          <button class="link more" onClick={() => setMost(most + PAGE)}>
            Show earlier records
          </button>
        )}
      </main>
    </>
  );
}

function row({ text, is_refusal }: InWords, record: { seq?: number; time?: string } = {}) {
  return (
    <details key={`${record.time} ${record.seq}`} class={is_refusal ? "record bad" : "record"}>
      <summary>
        {is_refusal && <Icon name="circle-slash" label="Refused" />}
        <span class="words">{withVisibleControls(text)}</span>
        <span class="summary">{timeOf(record.time ?? "")}</span>
      </summary>
      <pre>{JSON.stringify(record, null, 1)}</pre>
    </details>
  );
}
