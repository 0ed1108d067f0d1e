/** Sets up another agent from the command palette. */

import { pathToFileURL } from "node:url";
import * as vscode from "vscode";
import { movedHome } from "../engine/machine.js";
import { HOST_TITLES, HOSTS } from "../generated/names.js";
import type { Calls } from "./calls.js";
import { showError } from "./notify.js";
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

interface Services {
  calls: Calls;
  proposals: Proposals;
  /** The script that other agents' configurations name. */
  launcher: vscode.Uri;
  writeLauncher: () => Thenable<void>;
}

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

  const services = { calls, proposals, launcher, writeLauncher };
  return [
    vscode.commands.registerCommand("cordon.doctor", () => examine(calls)),
    vscode.commands.registerCommand("cordon.setup", () =>
      changeSetup(services, false).catch((error: Error) => showError(error.message)),
    ),
    vscode.commands.registerCommand("cordon.removeSetup", () => changeSetup(services, true)),
  ];
}

/** Asks for the agent, shows the change to its configuration, and makes it if the user agrees. */
async function changeSetup(services: Services, remove: boolean): Promise<void> {
  const { calls, proposals, launcher, writeLauncher } = services;
  const picked = await pickAgent(remove);
  if (!picked) return;
  const { host, label, strict } = picked;
  const args = {
    strict,
    host,
    remove,
    home: movedHome(),
    program: [remove ? "node" : await findNode(), launcher.fsPath],
  };

  const preview = await calls.command("setup", { ...args, preview: true });
  if (!preview.success) return showError(preview.error);
  if (preview.files.length === 0) {
    void vscode.window.showInformationMessage(
      `Cordon is ${remove ? "not" : "already"} set up for ${label} here.`,
    );
    return;
  }
  const close = await proposals.showDiff(`Cordon for ${label}`, preview.diff);
  const question = remove
    ? `Remove Cordon's entries for ${label}?`
    : `Add Cordon's server and hook to ${label}? ` +
      "They name paths on this machine, so keep them out of version control.";
  const answer = await vscode.window.showInformationMessage(question, "Apply", "Cancel");
  await close();
  if (answer !== "Apply") return;

  if (!remove) await writeLauncher();
  const done = await calls.command("setup", args);
  if (!done.success) return showError(done.error);
  const conditions = done.conditions.join(" ");
  void vscode.window.showInformationMessage(
    `Done. It takes effect when ${label} next starts. ${conditions}`.trim(),
  );
}

/** Asks for an agent and, unless Cordon is being removed from it, for the mode. */
async function pickAgent(remove: boolean) {
  const items = HOSTS.map((host, at) => ({ host, label: HOST_TITLES[at] ?? host }));
  const title = remove ? "Remove Cordon from" : "Set up Cordon for";
  const agent = await vscode.window.showQuickPick(items, { title });
  if (!agent) return undefined;
  const mode = remove ? MODES[0] : await vscode.window.showQuickPick(MODES, { title: agent.label });
  if (!mode) return undefined;
  return { host: agent.host, label: agent.label, strict: mode.strict };
}

let findings: vscode.OutputChannel | undefined;

/** Runs `doctor`. That starts what the project's files name, so it needs a trusted workspace. */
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
