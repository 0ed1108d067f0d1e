/** The panel's entry. Everything from a file or an agent reaches the page as a text node, never as markup. */

import { render } from "preact";
import { type CallEntry, withData } from "../extension/src/panel-messages.js";
import { App } from "./app.js";
import { listen } from "./editor.js";

const MOST_CALLS = 10_000;
const POLL_MS = 2000;

const calls = new Map<number, CallEntry>();
/** The data that has come ahead of its calls. The last is unfinished. */
let pictures = [""];
/** Goes up whenever what the other pages show may have changed. */
let revision = 0;
let isDrawScheduled = false;

/** A burst of calls is drawn once a frame. */
function draw(): void {
  if (isDrawScheduled) return;
  isDrawScheduled = true;
  requestAnimationFrame(() => {
    isDrawScheduled = false;
    render(<App calls={[...calls.values()].sort((a, b) => a.id - b.id)} revision={revision} />, document.body);
  });
}

// Other processes change the journal, the log and the memory without a word.
setInterval(() => {
  revision++;
  draw();
}, POLL_MS);

// Whoever comes by keyboard starts at the request that waits, but not on a button that a stray key would press.
window.addEventListener("focus", () =>
  setTimeout(() => {
    if (!document.querySelector(":active, .approval:focus-within, input:focus, textarea:focus"))
      document.querySelector<HTMLElement>(".approval")?.focus();
  }),
);

listen((message) => {
  if (message.type === "data") {
    pictures.push(`${pictures.pop()}${message.piece}`, ...(message.isLast ? [""] : []));
    return;
  }
  if (message.type !== "calls") return;
  for (const call of message.calls)
    calls
      .set(
        call.id,
        withData(call, () => pictures.shift() ?? ""),
      )
      .delete(call.id - MOST_CALLS);
  pictures = [""];
  revision++;
  draw();
});
