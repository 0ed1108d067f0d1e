/** The panel's pages, and the tabs that choose among them. */

import { useEffect, useState } from "preact/hooks";
import type { CallEntry } from "../extension/src/panel-messages.js";
import { Banners } from "./banners.js";
import { Icon } from "./cards/parts.js";
import { keep, kept } from "./editor.js";
import { Audit } from "./pages/audit.js";
import { Calls } from "./pages/calls.js";
import { Changes } from "./pages/changes.js";
import { Grants } from "./pages/grants.js";
import { Indexes } from "./pages/indexes.js";
import { Memory } from "./pages/memory.js";
import { Review } from "./pages/review.js";

const PAGES = { Calls, Review, Changes, Grants, Memory, Indexes, Audit };
/** All of their names do not fit the side bar, so only the chosen tab shows its own. */
const ICONS = {
  Calls: "pulse",
  Review: "diff-multiple",
  Changes: "history",
  Grants: "key",
  Memory: "lightbulb",
  Indexes: "database",
  Audit: "law",
};
const NAMES = Object.keys(PAGES) as (keyof typeof PAGES)[];

interface AppProps {
  calls: CallEntry[];
  revision: number;
  /** The last page that the extension asked for. */
  turn?: { page: keyof typeof PAGES };
}

export function App({ calls, revision, turn }: AppProps) {
  const [name, setName] = useState(NAMES.find((name) => name === kept().page) ?? "Calls");
  const newestRequest = calls.findLast((call) => call.approval)?.id;
  useEffect(() => keep({ page: name }), [name]);
  useEffect(() => {
    if (newestRequest !== undefined) setName("Calls");
  }, [newestRequest]);
  useEffect(() => turn && setName(turn.page), [turn]);
  const turnByArrow = ({ key, currentTarget }: KeyboardEvent & { currentTarget: HTMLElement }) => {
    if (key !== "ArrowRight" && key !== "ArrowLeft") return;
    const step = key === "ArrowRight" ? 1 : -1;
    const index = (NAMES.indexOf(name) + step + NAMES.length) % NAMES.length;
    setName(NAMES[index] ?? name);
    currentTarget.querySelectorAll("button")[index]?.focus();
  };
  const Page = PAGES[name];
  return (
    <>
      <nav role="tablist" onKeyDown={turnByArrow}>
        {NAMES.map((other) => (
          <button
            role="tab"
            title={other}
            aria-label={other}
            aria-selected={other === name}
            tabIndex={other === name ? 0 : -1}
            onClick={() => setName(other)}
          >
            <Icon name={ICONS[other]} /> <span class="name">{other}</span>
          </button>
        ))}
      </nav>
      <Banners revision={revision} />
      <Page calls={calls} revision={revision} />
    </>
  );
}
