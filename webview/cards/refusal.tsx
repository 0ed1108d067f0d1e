/** A refusal or a failure, with its type, its rule and its hints. */

import type { Failure } from "../../extension/src/generated/protocol.js";
import { withVisibleControls } from "../../extension/src/plain-text.js";
import { send } from "../editor.js";
import { Text } from "./code.js";
import { Edits } from "./edits.js";
import { PathLink, RuleNote } from "./parts.js";

export function Refusal({ failure }: { failure: Failure }) {
  const { error, error_type, code, rule, suggestions, closest, file_path, edit_results } = failure;
  return (
    <div class="refusal">
      <p>
        <span class="badge">{error_type}</span> <code>{code}</code>
      </p>
      <p>{withVisibleControls(error)}</p>
      {rule && <RuleNote rule={rule} />}
      {(code === "secret_file" || code === "denied") && file_path !== undefined && (
        <button class="secondary" onClick={() => send({ type: "allow", path: file_path })}>
          Allow This File
        </button>
      )}
      {edit_results && <Edits edits={edit_results} />}
      {suggestions?.map((path) => (
        <p>
          <PathLink path={path} />
        </p>
      ))}
      {closest && <Text content={closest.text} firstLine={closest.line} />}
    </div>
  );
}
