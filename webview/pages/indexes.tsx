/** The stored indexes, each of which can be removed. */

import { Problem } from "../cards/parts.js";
import { command, useCommand } from "../editor.js";

const SHORT_COMMIT_CHARS = 10;

export function Indexes({ revision }: { revision: number }) {
  const [result, refresh] = useCommand("indexes", {}, revision);
  const { has_workspace = false, repositories = [] } = result?.success ? result : {};
  const row = (name: string, note: string, repository?: string) => (
    <article class="entry">
      <header>
        <strong>{name}</strong> <span class="note">{note}</span>
        <button
          class="link summary"
          aria-label={`Remove ${name}`}
          onClick={() => void command("index_remove", { repository }).then(refresh)}
        >
          Remove
        </button>
      </header>
    </article>
  );
  return (
    <main aria-label="Indexes">
      <Problem result={result} />
      {result?.success && !has_workspace && repositories.length === 0 && (
        <p class="empty">The index is built when an agent first asks for a symbol.</p>
      )}
      {has_workspace && row("This workspace", "")}
      {repositories.map(({ repo, reference, commit }) => {
        const shortCommit = commit.slice(0, SHORT_COMMIT_CHARS);
        const note = [reference, shortCommit].filter(Boolean).join(" at ");
        return row(repo, note, repo);
      })}
    </main>
  );
}
