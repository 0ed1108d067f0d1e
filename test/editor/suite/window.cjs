/** The window that the suites run in. */

const { mkdirSync, readFileSync, writeFileSync } = require("node:fs");
const { dirname } = require("node:path");
const vscode = require("vscode");

const uri = (relative) => vscode.Uri.joinPath(vscode.workspace.workspaceFolders[0].uri, relative);
const endings = [];

// Whether a test passes or fails, the next finds no open document and no setting of its making.
teardown(async () => {
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  for (let left = tabs.length; left > 0; left--)
    await vscode.commands.executeCommand("workbench.action.revertAndCloseActiveEditor");
  await Promise.all(endings.splice(0).map((ending) => ending.dispose()));
});

module.exports = {
  uri,
  put(relative, bytes) {
    mkdirSync(dirname(uri(relative).fsPath), { recursive: true });
    writeFileSync(uri(relative).fsPath, bytes);
  },
  onDisk: (relative, encoding = "utf8") => readFileSync(uri(relative).fsPath, encoding),

  /** Has something disposed of when the test ends. */
  untilTheEnd(disposable) {
    endings.push(disposable);
    return disposable;
  },

  /** Changes one of the user's settings for Cordon, until the test ends. */
  async set(key, value) {
    const update = (value) => vscode.workspace.getConfiguration("cordon").update(key, value, true);
    endings.push({ dispose: () => update(undefined) });
    await update(value);
  },

  /** Calls a tool through the extension's API. */
  async call(tool, args, token) {
    const cordon = await vscode.extensions.getExtension("cordon.cordon").activate();
    return cordon.call(tool, args, token);
  },

  /** Calls a tool as a model does, and gives what the model is shown. */
  async invoke(tool, input) {
    const { content } = await vscode.lm.invokeTool(`cordon_${tool}`, { input });
    const texts = content.filter((part) => typeof part.value === "string");
    return { text: texts.map((part) => part.value).join(""), parts: content };
  },

  /** Opens a file and types at its start, without saving. */
  async typeInto(relative, text) {
    const editor = await vscode.window.showTextDocument(uri(relative), { preview: false });
    await editor.edit((edit) => edit.insert(new vscode.Position(0, 0), text));
    return editor.document;
  },
};
