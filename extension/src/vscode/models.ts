/** The editor's language models, as the agent and the core use them. */

import * as vscode from "vscode";
import type { Message, Model } from "../agent/loop.js";
import type { AnswerTo } from "../engine/driver.js";
import type { Reply } from "../generated/protocol.js";

const { LanguageModelChatMessage: Chat, LanguageModelTextPart: Text } = vscode;
const justification = "Cordon uses the model to answer your request.";

export function imageParts({ images = [] }: Pick<Reply, "images">): vscode.LanguageModelDataPart[] {
  return images.map(({ data, mime_type }) =>
    vscode.LanguageModelDataPart.image(Buffer.from(data, "base64"), mime_type),
  );
}

export function asModel(model: vscode.LanguageModelChat, token: vscode.CancellationToken): Model {
  return {
    maxTokens: model.maxInputTokens,
    countTokens: (text) => model.countTokens(text, token),
    async *send(messages, offered) {
      const tools = offered.map(({ name, description, input_schema }) => ({
        name,
        description,
        inputSchema: input_schema,
      }));
      const options = { tools, justification };
      const response = await model.sendRequest(messages.map(asChat), options, token);
      for await (const part of response.stream) {
        if (part instanceof Text) yield part.value;
        if (part instanceof vscode.LanguageModelToolCallPart)
          yield { id: part.callId, name: part.name, input: part.input };
      }
    },
  };
}

/** Has a model answer for `research`. The messages are sent apart, and no tools are offered. */
export async function askModel(
  messages: string[],
  picked?: vscode.LanguageModelChat,
  token?: vscode.CancellationToken,
): Promise<AnswerTo<"model">> {
  try {
    const model = picked ?? (await (vscode as Partial<typeof vscode>).lm?.selectChatModels())?.[0];
    if (!model) return "failed";
    const chat = messages.map((message) => Chat.User(message));
    const response = await model.sendRequest(chat, { justification }, token);
    let text = "";
    for await (const part of response.text) text += part;
    return { model: { text } };
  } catch (error) {
    if (token?.isCancellationRequested) return "cancelled";
    const problem = error instanceof Error ? error.message : String(error);
    return { model: { text: "", problem: problem.toWellFormed() } };
  }
}

function asChat(message: Message): vscode.LanguageModelChatMessage {
  switch (message.role) {
    case "user":
      return Chat.User([new Text(message.text), ...imageParts(message)]);
    case "assistant": {
      const calls = message.calls.map(
        ({ id, name, input }) => new vscode.LanguageModelToolCallPart(id, name, input),
      );
      const texts = message.text === "" ? [] : [new Text(message.text)];
      return Chat.Assistant([...texts, ...calls]);
    }
    case "results": {
      const results = message.results.map(({ id, text, reply }) => {
        const images = reply ? imageParts(reply) : [];
        return new vscode.LanguageModelToolResultPart(id, [new Text(text), ...images]);
      });
      return Chat.User(results);
    }
  }
}
