/** The editor's tabs. */

import * as vscode from "vscode";

/** Gives the tabs of all groups. */
export function openTabs(): vscode.Tab[] {
  return vscode.window.tabGroups.all.flatMap((group) => group.tabs);
}
