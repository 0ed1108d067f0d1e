/** The core's tools as language model tools. */

import * as vscode from "vscode";
import { TOOLS } from "../generated/names.js";
import type { Reply } from "../generated/protocol.js";
import type { Calls } from "./calls.js";
import { subjectOf } from "./subject.js";
import { imageParts } from "./models.js";

export function registerTools(calls: Calls): vscode.Disposable[] {
  setTimeout(() => void hideDisabled(calls));
  const onSettings = vscode.workspace.onDidChangeConfiguration((change) => {
    if (change.affectsConfiguration("cordon.disabledTools")) void hideDisabled(calls);
  });
  const tools = TOOLS.map(({ name, title }) =>
    vscode.lm.registerTool(`cordon_${name}`, {
      prepareInvocation: ({ input }) => {
        const label = [title, subjectOf(name, input)].filter(Boolean).join(": ");
        return { invocationMessage: new vscode.MarkdownString().appendText(label) };
      },
      // A refusal is returned, not thrown: the editor logs the full arguments of a tool that
      // throws.
      invoke: async ({ input }, token) =>
        toolResult(await calls.call(name, input, { format: "text", token })),
    }),
  );
  return [onSettings, ...tools];
}

/** The manifest lists a tool unless its context key is set. */
async function hideDisabled(calls: Calls): Promise<void> {
  const offered = await calls.command("tools", {});
  for (const { name } of TOOLS) {
    const isDisabled = offered.success && !offered.tools.some((tool) => tool.name === name);
    void vscode.commands.executeCommand("setContext", `cordon.disabled.${name}`, isDisabled);
  }
}

function toolResult(reply: Reply): vscode.LanguageModelToolResult {
  return new vscode.LanguageModelToolResult([
    ...reply.text.map((part) => new vscode.LanguageModelTextPart(part)),
    ...imageParts(reply),
  ]);
}
