/** The panel's entry. Everything from a file or an agent reaches the page as a text node, never as markup. */

import { render } from "preact";
import type { CallEntry } from "../extension/src/panel-messages.js";
import { App } from "./app.js";
import { listen } from "./editor.js";

const MOST_CALLS = 10_000;
const POLL_MS = 2000;

let calls = new Map<number, CallEntry>();
/** Goes up whenever what the other pages show may have changed. */
let revision = 0;
let isDrawScheduled = false;

/** A burst of calls is drawn once a frame. */
function draw(): void {
  if (isDrawScheduled) return;
  isDrawScheduled = true;
  requestAnimationFrame(() => {
    isDrawScheduled = false;
    render(<App calls={[...calls.values()]} revision={revision} />, document.body);
  });
}

// Other processes change the journal, the log and the memory without a word.
setInterval(() => {
  revision++;
  draw();
}, POLL_MS);

listen((message) => {
  if (message.type === "calls") calls = new Map(message.calls.map((call) => [call.id, call]));
  if (message.type === "updates")
    for (const call of message.calls) calls.set(call.id, call).delete(call.id - MOST_CALLS);
  revision++;
  draw();
});
