/**
 * A throwaway place for one run of VS Code: its settings, its extensions, Cordon's state and a copy
 * of the project.
 */

import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const QUIET = {
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off",
  "extensions.autoCheckUpdates": false,
  "update.mode": "none",
  "git.enabled": false,
  "typescript.disableAutomaticTypeAcquisition": true,
  "npm.fetchOnlinePackageInfo": false,
  "json.schemaDownload.enable": false,
  "files.autoSave": "off",
};

export class Profile {
  readonly folder = realpathSync(mkdtempSync(join(tmpdir(), "cordon-")));
  readonly project = join(this.folder, "tidy-shop");
  readonly env = {
    CORDON_HOME: join(this.folder, "state"),
    // Without it VS Code takes a login shell's path, which lacks the tools that set-up has added.
    VSCODE_CLI: "1",
  };
  /** What VS Code and code-server both take. */
  readonly args = [
    `--user-data-dir=${join(this.folder, "user")}`,
    `--extensions-dir=${join(this.folder, "extensions")}`,
  ];

  constructor(settings: Record<string, unknown> = {}) {
    this.fillProject();
    writeFileSync(join(this.folder, "secret.env"), `OUTSIDE=${crypto.randomUUID()}\n`);
    const user = join(this.folder, "user", "User");
    mkdirSync(user, { recursive: true });
    writeFileSync(join(user, "settings.json"), JSON.stringify({ ...QUIET, ...settings }, null, 2));
  }

  /** Makes the project a plain copy again. Its folder stays, since VS Code has it open. */
  restoreProject(): void {
    for (const name of readdirSync(this.project))
      rmSync(join(this.project, name), { recursive: true, maxRetries: 5 });
    this.fillProject();
  }

  remove(): void {
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }

  private fillProject(): void {
    cpSync("test-workspace", this.project, { recursive: true });
    // Made here, so that no file that looks like a secret is ever committed.
    writeFileSync(join(this.project, ".env"), `SHOP_PASSWORD=${crypto.randomUUID()}\n`);
  }
}
