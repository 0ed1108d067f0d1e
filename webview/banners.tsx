/** Says, on every page, whether agents are paused, and which sessions have taken in untrusted content. */

import { Warning } from "./cards/parts.js";
import { command, useCommand } from "./editor.js";

/** A banner names this many of the latest sources of untrusted content. */
const NAMED_SOURCES = 3;

export function sessionName(session: string): string {
  if (session === "") return "Agents in this window";
  const [started = ""] = session.slice("chat:".length).split(" ");
  return `The chat of ${new Date(started).toLocaleString()}`;
}

export function Banners({ revision }: { revision: number }) {
  const [status, refresh] = useCommand("status", {}, revision);
  const sessions = status?.success ? status.sessions : [];
  const tainted = sessions.filter(({ tainted_by }) => tainted_by.length > 0);
  const taints = tainted.map(({ session, tainted_by }) => (
    <div class="entry" role="status">
      <Warning
        text={`${sessionName(session)} took in untrusted content from ${tainted_by.slice(-NAMED_SOURCES).join(", ")}, so changes ask again.`}
      />
      <button class="link" onClick={() => void command("clear_taint", { session }).then(refresh)}>
        Clear
      </button>
    </div>
  ));
  const pause = status?.success && status.is_paused && (
    <div class="entry" role="status">
      <Warning text="Agents are paused, so each of their calls is refused." />
      <button
        class="link"
        onClick={() => void command("pause", { is_paused: false }).then(refresh)}
      >
        Resume
      </button>
    </div>
  );
  return <>{[pause, ...taints]}</>;
}
