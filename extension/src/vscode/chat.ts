/** `@cordon` in the chat view. */

import * as vscode from "vscode";
import { Halt, type Link, type Output, Turn } from "../agent/loop.js";
import type { CommandArgs } from "../generated/protocol.js";
import { attachmentsOf } from "./attachments.js";
import type { Calls } from "./calls.js";
import { markOf, messagesOf, sessionOf, turnsOf } from "./chat-history.js";
import { subjectOf } from "./subject.js";
import { asModel } from "./models.js";
import { showInformation } from "./notify.js";
import { asPlainText } from "../plain-text.js";

/**
 * The chat joins neighbouring parts of an answer unless their options differ. A block of code gets
 * this base URI, which nothing resolves, only to keep it apart from prose.
 */
const APART = vscode.Uri.parse("cordon-code:/");

export function registerChat(calls: Calls, icon: vscode.Uri): vscode.Disposable[] {
  const participant = vscode.chat.createChatParticipant("cordon.agent", (...args) =>
    respond(calls, ...args),
  );
  participant.iconPath = icon;
  const undo = vscode.commands.registerCommand(
    "cordon.undoChanges",
    async (change_ids: string[]) => {
      const outcome = await undoAll(calls.link({}), { change_ids });
      showInformation(outcome);
    },
  );
  return [participant, undo];
}

async function respond(
  calls: Calls,
  request: vscode.ChatRequest,
  { history }: vscode.ChatContext,
  stream: vscode.ChatResponseStream,
  token: vscode.CancellationToken,
): Promise<vscode.ChatResult> {
  const session = sessionOf(history);
  const turnId = crypto.randomUUID();
  stream.markdown(markOf(session, turnId));
  const link = calls.link({ session, turn: turnId, model: request.model, token });
  const say = (text: string) =>
    stream.markdown(new vscode.MarkdownString().appendText(`${text}\n`));
  const turn = new Turn(link, asModel(request.model, token), outputTo(stream, token));
  let errorDetails: vscode.ChatErrorDetails | undefined;
  try {
    if (request.command === "research") {
      await research(link, turn, request.prompt);
    } else if (request.command === "undo") {
      say(await undoAll(link, { turns: turnsOf(history) }));
    } else if (request.command === "rules") {
      for (const line of await describeRules(link, request)) say(line);
    } else {
      await turn.run(request.prompt, messagesOf(history), await attachmentsOf(request));
    }
  } catch (error) {
    const message =
      error instanceof Halt
        ? error.message
        : `The model's request failed: ${(error as Error).message}`;
    if (!token.isCancellationRequested) errorDetails = { message: asPlainText(message) };
  }
  const changeIds = turn.changes.flatMap((result) =>
    "change_id" in result && result.change_id ? [result.change_id] : [],
  );
  if (changeIds.length > 0) {
    await listChanged(link, turn, stream);
    stream.markdown(actionsOn(changeIds));
  }
  return { errorDetails, metadata: { session } };
}

function outputTo(stream: vscode.ChatResponseStream, token: vscode.CancellationToken): Output {
  return {
    markdown({ text, is_code }) {
      const part = new vscode.MarkdownString(text);
      part.baseUri = is_code ? APART : undefined;
      stream.markdown(part);
    },
    progress({ name, input }) {
      const label = `${name} ${subjectOf(name, input)}`;
      // The label is drawn as Markdown, so it keeps only what a plain path is made of.
      stream.progress(label.replace(/[^\p{L}\p{N} ./-]/gu, " "));
    },
    isCancelled: () => token.isCancellationRequested,
  };
}

/** The actions are links, since the chat turns its buttons off after a reload. */
function actionsOn(changeIds: string[]): vscode.MarkdownString {
  const undo = `command:cordon.undoChanges?${encodeURIComponent(JSON.stringify([changeIds]))}`;
  const links = new vscode.MarkdownString(
    `\n\n[Review](command:cordon.review) · [Undo These Changes](${undo})`,
  );
  links.isTrusted = { enabledCommands: ["cordon.review", "cordon.undoChanges"] };
  return links;
}

async function listChanged(
  link: Link,
  turn: Turn,
  stream: vscode.ChatResponseStream,
): Promise<void> {
  const named = turn.changes as { file_path?: string; files?: { file_path?: string }[] }[];
  const files = named.flatMap((result) => result.files ?? [result]);
  const paths = new Set(files.flatMap((file) => file.file_path ?? []));
  const checked = await link.command("check", { paths: [...paths] });
  stream.markdown("**Changed files**\n");
  for (const { path, absolute_path } of checked.success ? checked.paths : []) {
    stream.markdown("\n- ");
    if (absolute_path) stream.anchor(vscode.Uri.file(absolute_path), path);
    else stream.markdown(new vscode.MarkdownString().appendText(path));
  }
}

async function research(link: Link, turn: Turn, prompt: string): Promise<void> {
  const urlPattern = /https?:\/\/\S+/g;
  const withoutPunctuation = (url: string) => url.replace(/[.,;)>]+$/, "");
  const urls = (prompt.match(urlPattern) ?? []).map(withoutPunctuation);
  if (urls.length === 0)
    throw new Halt("Give /research a question, and the URLs of the pages to answer it from.");
  const question = prompt.replace(urlPattern, "").trim() || "What do these pages say?";
  const { result, error_for_user } = await link.call("research", { question, urls });
  if (!result.success) throw new Halt(error_for_user ?? result.error);
  if ("answer" in result) await turn.say(result.answer);
}

async function describeRules(link: Link, request: vscode.ChatRequest): Promise<string[]> {
  const attachments = await attachmentsOf(request);
  const paths = [
    ...request.prompt.split(/\s+/).filter((word) => word !== "" && !word.startsWith("#")),
    ...attachments.flatMap((one) => ("file_path" in one ? one.file_path : [])),
  ];
  const checked = await link.command("check", { paths });
  const status = await link.command("status", {});
  if (!checked.success) throw new Halt(checked.error);
  if (!status.success) throw new Halt("Cordon's state cannot be read.");
  const grants = [...status.standing, ...status.sessions.flatMap((session) => session.grants)];
  const lines = checked.paths.map(({ path, summary }) => `${path}: ${summary}`);
  if (grants.length === 0) lines.push("Nothing is granted, so each change asks.");
  else lines.push(`Granted in this window: ${grants.join(", ")}.`);
  lines.push(
    "Secret files such as .env are never read. List other paths in .cordonignore to hide them, " +
      "or in .cordonreadonly to keep them as they are.",
  );
  if (paths.length === 0) lines.push("Name a path after /rules to see which rule decides on it.");
  return lines;
}

async function undoAll(link: Link, changes: CommandArgs["undo"]): Promise<string> {
  const result = await link.command("undo", changes);
  if (!result.success) return result.error;
  if (result.files.length === 0) return "The files were already as before.";
  return `Undid the changes to ${result.files.map((file) => file.file_path).join(", ")}.`;
}
