/**
 * What a chat remembers of its earlier answers. VS Code throws away the result of an answer that
 * the user stops, and keeps its text. So the session, on which the taint hangs, and the answer's own
 * id are written at its start, as a link definition that Markdown does not show.
 */

import * as vscode from "vscode";
import type { Message } from "../agent/loop.js";

type History = vscode.ChatContext["history"];

/** The mark counts only at the very start of an answer, which no model writes. */
const MARK = /^\[cordon-session\]: <(chat:[^<>\n]+)>(?: "([\w-]+)")?\s*/;

export function markOf(session: string, turn: string): string {
  return `[cordon-session]: <${session}> "${turn}"\n\n`;
}

/** Gives a new session for a chat that has none yet. */
export function sessionOf(history: History): string {
  for (const answer of history.filter(isAnswer)) {
    const metadata = (answer.result.metadata ?? {}) as { session?: string };
    const session = metadata.session ?? markIn(answer).session;
    if (session) return session;
  }
  return `chat:${new Date().toISOString()} ${crypto.randomUUID().slice(0, 8)}`;
}

/** Gives the ids of a chat's answers, the newest first. */
export function turnsOf(history: History): string[] {
  return history
    .filter(isAnswer)
    .flatMap((answer) => markIn(answer).turn ?? [])
    .reverse();
}

export function messagesOf(history: History): Message[] {
  return history.flatMap((turn): Message[] => {
    if (!isAnswer(turn)) return turn.prompt === "" ? [] : [{ role: "user", text: turn.prompt }];
    const text = textOf(turn).replace(MARK, "");
    return text === "" ? [] : [{ role: "assistant", text, calls: [] }];
  });
}

function markIn(answer: vscode.ChatResponseTurn): { session?: string; turn?: string } {
  const [, session, turn] = MARK.exec(textOf(answer)) ?? [];
  return { session, turn };
}

function isAnswer(turn: History[number]): turn is vscode.ChatResponseTurn {
  return turn instanceof vscode.ChatResponseTurn;
}

/** A part that may run a command is Cordon's own, and no business of the model's. */
function textOf({ response }: vscode.ChatResponseTurn): string {
  const markdown = response.filter((part) => part instanceof vscode.ChatResponseMarkdownPart);
  return markdown.map(({ value }) => (value.isTrusted ? "" : value.value)).join("");
}
