/**
 * Tests that share a window of VS Code, since each new one takes over ten seconds. The window is
 * put back in order after a test that passes, and thrown away after one that fails.
 */

import { after, test } from "node:test";
import { Workbench } from "../../scripts/editor/workbench.ts";

export const TRUSTING = { "security.workspace.trust.enabled": false };

/**
 * Gives a `test` whose body gets the workbench. The window keeps its history, journal and log, so
 * a test looks only for its own entries there. It revokes the grants that it gives.
 */
export function testsInWindow(settings, folder = undefined) {
  let bench;
  const close = async () => {
    const closing = bench;
    bench = undefined;
    await closing?.close();
  };
  after(close);
  return (name, body) =>
    test(name, async (t) => {
      try {
        if (!bench) {
          bench = new Workbench();
          await bench.open(settings, folder);
        }
        await body(bench, t);
        await tidy(bench, settings);
      } catch (error) {
        await close();
        throw error;
      }
    });
}

async function tidy(bench, settings) {
  await bench.page.keyboard.press("Escape");
  await bench.run(closeEverything);
  await bench.run(restoreSettings, settings);
  bench.profile.restoreProject();
}

async function closeEverything(vscode) {
  const { executeCommand } = vscode.commands;
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  for (let left = tabs.length; left > 0; left--)
    await executeCommand("workbench.action.revertAndCloseActiveEditor");
  await executeCommand("notifications.clearAll");
  await executeCommand("workbench.action.closeSidebar");
}

async function restoreSettings(vscode, settings) {
  const { contributes } = vscode.extensions.getExtension("cordon.cordon").packageJSON;
  const configuration = vscode.workspace.getConfiguration();
  for (const key of Object.keys(contributes.configuration.properties)) {
    const isChanged = configuration.inspect(key).globalValue !== settings[key];
    if (isChanged) await configuration.update(key, settings[key], true);
  }
}
