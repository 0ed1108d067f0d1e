/** Notifications without buttons, in which no text from a file or an agent becomes a link. */

import * as vscode from "vscode";
import { asPlainText } from "../plain-text.js";

export function showInformation(message: string): void {
  void vscode.window.showInformationMessage(asPlainText(message));
}

export function showError(message: string): void {
  void vscode.window.showErrorMessage(asPlainText(message));
}
