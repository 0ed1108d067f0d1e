/** `@cordon` in the chat view. */

import * as vscode from "vscode";
import { Halt, type Link, type Message, Turn } from "../agent/loop.js";
import { type Calls, subjectOf } from "./calls.js";
import { asModel } from "./models.js";
import { asPlainText } from "../plain-text.js";

/** What a chat keeps with each answer, also across a reload. */
interface Kept {
  session: string;
  changeIds: string[];
}

export function registerChat(calls: Calls, icon: vscode.Uri): vscode.Disposable[] {
  const participant = vscode.chat.createChatParticipant("cordon.agent", (...args) => respond(calls, ...args));
  participant.iconPath = icon;
  const undo = vscode.commands.registerCommand("cordon.undoChanges", async (change_ids: string[]) => {
    void vscode.window.showInformationMessage(asPlainText(await undoAll(calls.link({}), change_ids)));
  });
  return [participant, undo];
}

async function respond(
  calls: Calls,
  request: vscode.ChatRequest,
  { history }: vscode.ChatContext,
  stream: vscode.ChatResponseStream,
  token: vscode.CancellationToken,
): Promise<vscode.ChatResult> {
  const earlier = history.flatMap((turn) =>
    turn instanceof vscode.ChatResponseTurn && turn.result.metadata?.session ? [turn.result.metadata as Kept] : [],
  );
  const session = earlier[0]?.session ?? `chat:${new Date().toISOString()} ${crypto.randomUUID().slice(0, 8)}`;
  const link = calls.link({ session, model: request.model, token });
  const say = (text: string) => stream.markdown(new vscode.MarkdownString().appendText(`${text}\n`));
  const turn = new Turn(link, asModel(request.model, token), {
    markdown: (text) => stream.markdown(text),
    progress: ({ name, input }) => stream.progress(`${name} ${subjectOf(input)}`.replace(/[^\p{L}\p{N} ./-]/gu, " ")),
    isCancelled: () => token.isCancellationRequested,
  });
  let errorDetails: vscode.ChatErrorDetails | undefined;
  try {
    if (request.command === "research") await research(link, turn, request.prompt);
    else if (request.command === "undo")
      say(await undoAll(link, earlier.findLast(({ changeIds }) => changeIds.length > 0)?.changeIds ?? []));
    else if (request.command === "rules") (await rules(link, request)).forEach(say);
    else await turn.run(request.prompt, history.flatMap(asMessage), request.references.flatMap(asRead));
  } catch (error) {
    const message = error instanceof Halt ? error.message : `The model's request failed: ${(error as Error).message}`;
    errorDetails = token.isCancellationRequested ? undefined : { message: asPlainText(message) };
  }
  const changeIds = turn.changes.flatMap((result) =>
    "change_id" in result && result.change_id ? [result.change_id] : [],
  );
  if (changeIds.length > 0) {
    await listChanged(link, turn, stream);
    stream.button({ title: "Undo These Changes", command: "cordon.undoChanges", arguments: [changeIds] });
  }
  return { errorDetails, metadata: { session, changeIds } satisfies Kept };
}

async function listChanged(link: Link, turn: Turn, stream: vscode.ChatResponseStream): Promise<void> {
  const named = turn.changes as { file_path?: string; files?: { file_path?: string }[] }[];
  const checked = await link.command("check", {
    paths: [...new Set(named.flatMap((result) => result.files ?? [result]).flatMap((file) => file.file_path ?? []))],
  });
  stream.markdown("**Changed files**\n");
  for (const { path, absolute_path } of checked.success ? checked.paths : []) {
    stream.markdown("\n- ");
    if (absolute_path) stream.anchor(vscode.Uri.file(absolute_path), path);
  }
}

async function research(link: Link, turn: Turn, prompt: string): Promise<void> {
  const urls = (prompt.match(/https?:\/\/\S+/g) ?? []).map((url) => url.replace(/[.,;)>]+$/, ""));
  if (urls.length === 0) throw new Halt("Give /research a question, and the URLs of the pages to answer it from.");
  const { result } = await link.call("research", {
    question: prompt.replace(/https?:\/\/\S+/g, "").trim() || "What do these pages say?",
    urls,
  });
  if (!result.success) throw new Halt(result.error);
  if ("answer" in result) await turn.say(result.answer);
}

async function rules(link: Link, { prompt, references }: vscode.ChatRequest): Promise<string[]> {
  const paths = [
    ...prompt.split(/\s+/).filter((word) => word !== "" && !word.startsWith("#")),
    ...references.flatMap(asRead).map((read) => read.file_path),
  ];
  const [checked, status] = [await link.command("check", { paths }), await link.command("status", {})];
  if (!checked.success || !status.success)
    throw new Halt(checked.success ? "Cordon's state cannot be read." : checked.error);
  const grants = [...status.standing, ...status.sessions.flatMap((session) => session.grants)];
  return [
    ...checked.paths.map(({ path, summary }) => `${path}: ${summary}`),
    grants.length === 0 ? "Nothing is granted, so each change asks." : `Granted in this window: ${grants.join(", ")}.`,
    "Secret files such as .env are never read. List other paths in .cordonignore to hide them, or in .cordonreadonly to keep them as they are.",
    ...(paths.length === 0 ? ["Name a path after /rules to see which rule decides on it."] : []),
  ];
}

async function undoAll(link: Link, change_ids: string[]): Promise<string> {
  const result = await link.command("undo", { change_ids });
  return result.success
    ? `Undid the changes to ${result.files.map((file) => file.file_path).join(", ") || "the files"}.`
    : result.error;
}

function asMessage(turn: vscode.ChatRequestTurn | vscode.ChatResponseTurn): Message[] {
  if (turn instanceof vscode.ChatRequestTurn) return turn.prompt === "" ? [] : [{ role: "user", text: turn.prompt }];
  const text = turn.response
    .map((part) => (part instanceof vscode.ChatResponseMarkdownPart ? part.value.value : ""))
    .join("");
  return text === "" ? [] : [{ role: "assistant", text, calls: [] }];
}

/** Only what is a file: text that the editor attaches by itself would go round the rules. */
function asRead({
  value,
}: vscode.ChatPromptReference): { file_path: string; start_line?: number; line_count?: number }[] {
  const [uri, range] = value instanceof vscode.Location ? [value.uri, value.range] : [value];
  if (!(uri instanceof vscode.Uri) || uri.scheme !== "file") return [];
  return [
    {
      file_path: uri.fsPath,
      ...(range && { start_line: range.start.line + 1, line_count: range.end.line - range.start.line + 1 }),
    },
  ];
}
