/** Runs the functions that the test process, and only it, sends over its own socket. */

const { connect } = require("node:net");
const { createInterface } = require("node:readline");
const vscode = require("vscode");

/** Registers a model that sends, for each request, the next of the script's `answers`. */
function registerModel(script) {
  const about = {
    id: "scripted",
    name: "Scripted",
    family: "scripted",
    version: "1",
    maxInputTokens: 100_000,
    maxOutputTokens: 1000,
  };
  vscode.lm.registerLanguageModelChatProvider("cordon-tests", {
    provideLanguageModelChatInformation: () => [
      {
        ...about,
        capabilities: { toolCalling: true, imageInput: true },
        isDefault: true,
        isUserSelectable: true,
      },
    ],
    provideTokenCount: async (_model, text) => Math.ceil(JSON.stringify(text).length / 4),
    async provideLanguageModelChatResponse(_model, messages, { tools = [] }, progress) {
      script.offered = tools.map(({ name }) => name);
      script.images = messages.flatMap(({ content }) =>
        content.flatMap((part) => part.mimeType ?? []),
      );
      for (const part of script.answers.shift() ?? []) {
        if (part.fails) throw new Error(part.fails);
        progress.report(
          typeof part === "string"
            ? new vscode.LanguageModelTextPart(part)
            : new vscode.LanguageModelToolCallPart(crypto.randomUUID(), ...part),
        );
      }
    },
  });
  void vscode.lm.selectChatModels({ vendor: "cordon-tests" });
  return script;
}

exports.activate = () => {
  const socket = connect(process.env.CORDON_TEST_SOCKET);
  createInterface(socket).on("line", async (line) => {
    const { id, source, args } = JSON.parse(line);
    const answer = (fields) => socket.write(`${JSON.stringify({ id, ...fields })}\n`);
    try {
      // The TypeScript loader wraps a named function in a call to `__name`.
      const act = new Function("__name", `return ${source}`)((named) => named);
      answer({ value: await act(vscode, ...args) });
    } catch (error) {
      answer({ error: error.stack });
    }
  });
  return registerModel({ answers: [], offered: [] });
};
