/**
 * The panel's entry. Everything from a file or an agent reaches the page as a text node, never as
 * markup.
 */

import { render } from "preact";
import { type CallEntry, MOST_CALLS, withData } from "../extension/src/panel-messages.js";
import { App } from "./app.js";
import { listen } from "./editor.js";
import { focusRequestOnEntry } from "./focus.js";

const POLL_MS = 2000;

const calls = new Map<number, CallEntry>();
/** The data of pictures, which comes in pieces ahead of its calls. */
let pictures: string[] = [];
let unfinishedPicture = "";
/** Goes up whenever what the other pages show may have changed. */
let revision = 0;
let turn: { page: "Review" } | undefined;
let isDrawScheduled = false;

/** A burst of calls is drawn once a frame. */
function draw(): void {
  if (isDrawScheduled) return;
  isDrawScheduled = true;
  requestAnimationFrame(() => {
    isDrawScheduled = false;
    const inOrder = [...calls.values()].sort((a, b) => a.id - b.id);
    render(<App calls={inOrder} revision={revision} turn={turn} />, document.body);
  });
}

function takePiece(piece: string, isLast: boolean): void {
  unfinishedPicture += piece;
  if (!isLast) return;
  pictures.push(unfinishedPicture);
  unfinishedPicture = "";
}

function takeCalls(changed: CallEntry[]): void {
  const nextPicture = () => pictures.shift() ?? "";
  for (const call of changed) {
    calls.set(call.id, withData(call, nextPicture));
    calls.delete(call.id - MOST_CALLS);
  }
  pictures = [];
  unfinishedPicture = "";
  revise();
}

function revise(): void {
  revision++;
  draw();
}

// Other processes change the journal, the log and the memory without a word.
setInterval(revise, POLL_MS);
focusRequestOnEntry();
listen((message) => {
  if (message.type === "data") takePiece(message.piece, message.isLast);
  if (message.type === "calls") takeCalls(message.calls);
  if (message.type === "turn") {
    turn = message;
    revise();
  }
});
draw();
