/** What agents may do without asking. */

import { withVisibleControls } from "../../extension/src/plain-text.js";
import { Problem } from "../cards/parts.js";
import { command, send, useCommand } from "../editor.js";
import { sessionName } from "../banners.js";

export function Grants({ revision }: { revision: number }) {
  const [status, refresh] = useCommand("status", {}, revision);
  if (!status?.success)
    return (
      <main>
        <Problem result={status} />
      </main>
    );
  const sessions = status.sessions.filter(({ grants }) => grants.length > 0);
  return (
    <main aria-label="Grants">
      {sessions.length + status.standing.length === 0 && (
        <p class="empty">Nothing is granted, so each change asks.</p>
      )}
      {sessions.map(({ session, grants }) => (
        <article class="entry">
          <strong>{sessionName(session)}</strong>
          <ul class="items">
            {grants.map((grant) => (
              <li>
                <code class="path">{withVisibleControls(grant)}</code>
                <button
                  class="link summary"
                  aria-label={`Revoke ${grant}`}
                  onClick={() => void command("revoke", { session, grant }).then(refresh)}
                >
                  Revoke
                </button>
              </li>
            ))}
          </ul>
        </article>
      ))}
      {status.standing.length > 0 && (
        <article class="entry">
          <header>
            <strong>From your settings</strong>
            <button class="link summary" onClick={() => send({ type: "settings" })}>
              Edit
            </button>
          </header>
          {status.standing.map((grant) => (
            <p>
              <code>{grant}</code>
            </p>
          ))}
        </article>
      )}
    </main>
  );
}
