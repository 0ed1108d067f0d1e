/** The editor's language models, as the agent and the core use them. */

import * as vscode from "vscode";
import type { Message, Model } from "../agent/loop.js";
import type { Answer, ToolResult } from "../generated/protocol.js";
import { imagesIn } from "../images.js";

const { LanguageModelChatMessage: Chat, LanguageModelTextPart: Text } = vscode;
const justification = "Cordon uses the model to answer your request.";

export function imageParts(result: ToolResult): vscode.LanguageModelDataPart[] {
  return imagesIn(result).map(({ data, mimeType }) =>
    vscode.LanguageModelDataPart.image(Buffer.from(data, "base64"), mimeType),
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
      for await (const part of (await model.sendRequest(messages.map(asChat), { tools, justification }, token))
        .stream) {
        if (part instanceof Text) yield part.value;
        if (part instanceof vscode.LanguageModelToolCallPart)
          yield { id: part.callId, name: part.name, input: part.input };
      }
    },
  };
}

/** For `research`: separate messages, and no tools. */
export async function write(
  messages: string[],
  picked?: vscode.LanguageModelChat,
  token?: vscode.CancellationToken,
): Promise<Answer> {
  try {
    const model = picked ?? (await vscode.lm.selectChatModels())[0];
    if (!model) return { answer: "failed" };
    let text = "";
    for await (const part of (
      await model.sendRequest(
        messages.map((message) => Chat.User(message)),
        { justification },
        token,
      )
    ).text)
      text += part;
    return { answer: "written", text };
  } catch {
    return { answer: token?.isCancellationRequested ? "cancelled" : "failed" };
  }
}

function asChat(message: Message): vscode.LanguageModelChatMessage {
  switch (message.role) {
    case "user":
      return Chat.User(message.text);
    case "assistant": {
      const calls = message.calls.map(({ id, name, input }) => new vscode.LanguageModelToolCallPart(id, name, input));
      return Chat.Assistant([...(message.text === "" ? [] : [new Text(message.text)]), ...calls]);
    }
    case "results":
      return Chat.User(
        message.results.map(
          ({ id, text, reply }) =>
            new vscode.LanguageModelToolResultPart(id, [new Text(text), ...(reply ? imageParts(reply.result) : [])]),
        ),
      );
  }
}
