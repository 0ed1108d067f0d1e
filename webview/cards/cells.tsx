/** A notebook's cells, each with its outputs. */

import type { ShownCell } from "../../extension/src/generated/protocol.js";
import { withVisibleControls } from "../../extension/src/plain-text.js";
import { Text } from "./code.js";
import { Items } from "./search.js";

export function Cells({ cells }: { cells: ShownCell[] }) {
  const item = ({ cell, cell_type, source, outputs }: ShownCell) => (
    <li class="cell">
      <p class="note">
        Cell {cell}, {cell_type}
      </p>
      <Text content={source} firstLine={1} />
      {outputs && (
        <pre class="outputs">{outputs.split("\n").map(withVisibleControls).join("\n")}</pre>
      )}
    </li>
  );
  return <Items items={cells} draw={item} />;
}
