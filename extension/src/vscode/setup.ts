/** Sets up another agent from the command palette. */

import { pathToFileURL } from "node:url";
import * as vscode from "vscode";
import { movedHome } from "../engine/machine.js";
import { HOST_TITLES, HOSTS } from "../generated/names.js";
import type { Calls } from "./calls.js";
import { asPlainText } from "../plain-text.js";
import type { Proposals } from "./proposals.js";
import { findNode } from "./runtime.js";

const MODES = [
  {
    label: "Strict",
    description: "recommended",
    strict: true,
    detail: "Its own file and shell tools are off, and Cordon's stand in.",
  },
  {
    label: "Beside Its Own Tools",
    strict: false,
    detail: "Its file tools are held to the rules on paths. Its shell is not guarded.",
  },
];

export function registerSetup(
  context: vscode.ExtensionContext,
  calls: Calls,
  proposals: Proposals,
): vscode.Disposable[] {
  // The extension's own folder changes with each update, so configurations name a file that stays
  // and leads to it.
  const launcher = vscode.Uri.joinPath(context.globalStorageUri, "cordon.mjs").with({
    scheme: "file",
  });
  const program = pathToFileURL(context.asAbsolutePath("dist/cordon.js"));
  const text = `import ${JSON.stringify(program)};\n`;
  const writeLauncher = () => vscode.workspace.fs.writeFile(launcher, Buffer.from(text));
  vscode.workspace.fs.readFile(launcher).then(
    async (old) => {
      if (Buffer.from(old).toString() !== text) await writeLauncher();
    },
    () => undefined,
  );

  const run = async (remove: boolean) => {
    const items = HOSTS.map((host, at) => ({ host, label: HOST_TITLES[at] ?? host }));
    const picked = await vscode.window.showQuickPick(items, {
      title: remove ? "Remove Cordon from" : "Set up Cordon for",
    });
    if (!picked) return;
    const mode = remove
      ? MODES[0]
      : await vscode.window.showQuickPick(MODES, { title: picked.label });
    if (!mode) return;
    const args = {
      strict: mode.strict,
      host: picked.host,
      remove,
      home: movedHome(),
      program: [remove ? "node" : await findNode(), launcher.fsPath],
    };
    const preview = await calls.command("setup", { ...args, preview: true });
    if (!preview.success) {
      void vscode.window.showErrorMessage(asPlainText(preview.error));
      return;
    }
    if (preview.files.length === 0) {
      void vscode.window.showInformationMessage(
        `Cordon is ${remove ? "not" : "already"} set up for ${picked.label} here.`,
      );
      return;
    }
    const close = await proposals.showDiff(`Cordon for ${picked.label}`, preview.diff);
    const question = remove
      ? `Remove Cordon's entries for ${picked.label}?`
      : `Add Cordon's server and hook to ${picked.label}? ` +
        "They name paths on this machine, so keep them out of version control.";
    const answer = await vscode.window.showInformationMessage(question, "Apply", "Cancel");
    await close();
    if (answer !== "Apply") return;
    if (!remove) await writeLauncher();
    const done = await calls.command("setup", args);
    if (done.success)
      void vscode.window.showInformationMessage(
        `Done. It takes effect when ${picked.label} next starts. ${done.conditions.join(" ")}`.trim(),
      );
    else void vscode.window.showErrorMessage(asPlainText(done.error));
  };
  const showFailure = (error: Error) => vscode.window.showErrorMessage(asPlainText(error.message));
  return [
    vscode.commands.registerCommand("cordon.doctor", () => examine(calls)),
    vscode.commands.registerCommand("cordon.setup", () =>
      run(false).catch((error: Error) => void showFailure(error)),
    ),
    vscode.commands.registerCommand("cordon.removeSetup", () => run(true)),
  ];
}

let findings: vscode.OutputChannel | undefined;

/** It starts what the project's files name, so only in a trusted workspace. */
async function examine(calls: Calls): Promise<void> {
  if (!vscode.workspace.isTrusted) {
    void vscode.window.showErrorMessage(
      "Trust this workspace first: the check starts its programs.",
    );
    return;
  }
  findings ??= vscode.window.createOutputChannel("Cordon Doctor");
  findings.replace(await calls.commandText("doctor", {}));
  findings.show();
}
