/**
 * `npm start`: builds the package, plays the tour, and in a terminal opens VS Code with the package
 * installed.
 */

import { randomBytes } from "node:crypto";
import { build, pack, PACKAGE } from "../build.js";
import { install } from "../editor/install.js";
import { Profile } from "../editor/profile.js";
import { startServer } from "../editor/server.js";
import { tryToSetUpBubblewrap } from "../setup/bubblewrap.js";
import { setUpEditor } from "../setup/editor.js";
import { run, say } from "../shell.js";
import { playTour } from "../tour.js";

const WHERE = "Cordon's panel is the last icon in the activity bar";

await build("quick");
await pack();
const profile = new Profile({ "security.workspace.trust.enabled": false });
process.on("exit", () => profile.remove());
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit(0));
playTour(profile);
say(`${PACKAGE} holds a quick build. For one to keep, fully optimised, run: npm run package`);

if (process.stdin.isTTY && process.stdout.isTTY) {
  if (process.platform === "linux" && !tryToSetUpBubblewrap())
    say("No bubblewrap was found, so every tool works but run");
  const editor = await setUpEditor();
  say(`Installing ${PACKAGE} in a throwaway profile`);
  install(editor, profile, [PACKAGE]);
  if (editor.kind === "desktop") {
    say(`Opening VS Code. ${WHERE}. Close the window to end.`);
    const sandbox = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
    run(editor.executable, [...profile.args, ...sandbox, profile.project], {
      ...profile.env,
      ELECTRON_RUN_AS_NODE: undefined,
    });
  } else {
    const password = randomBytes(12).toString("base64url");
    const server = await startServer(editor.environment, profile.args, profile.env, password);
    say(`VS Code is ready in your browser. ${WHERE}. Press Ctrl+C to end.`);
    console.log(`\n  ${server.urlOf(profile.project).href}\n  Password: ${password}\n`);
  }
} else {
  say("In a terminal, this command goes on to open VS Code with the package installed.");
}
