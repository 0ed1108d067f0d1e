/** Runs code-server, which is VS Code with its workbench in a browser, on loopback. */

import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Stop } from "../shell.js";

const START_SECONDS = 60;
/** So much of the end of code-server's output is kept, to show why it did not start. */
const MOST_OUTPUT_CHARS = 10_000;

export interface Server {
  /** The workbench's address for a folder or a `.code-workspace` file. */
  urlOf(path: string): URL;
  stop(): Promise<void>;
}

/**
 * Gives the command that starts code-server, without the package's wrapper script, which splits
 * arguments at spaces.
 */
export function serverCommand(environment: string): string[] {
  const node = join(environment, "bin", "node");
  const entry = join(environment, "share", "code-server", "out", "node", "entry.js");
  return [node, entry];
}

/**
 * Without a password anyone on this machine can use the workbench, so only the tests leave it out.
 */
export async function startServer(
  environment: string,
  args: string[],
  env: NodeJS.ProcessEnv,
  password?: string,
): Promise<Server> {
  const [program = "", ...start] = serverCommand(environment);
  const scratch = mkdtempSync(join(tmpdir(), "cordon-server-"));
  const options = [
    "--bind-addr=127.0.0.1:0",
    `--auth=${password ? "password" : "none"}`,
    `--config=${join(scratch, "config.yaml")}`,
    "--disable-telemetry",
    "--disable-update-check",
    "--disable-getting-started-override",
    "--disable-proxy",
  ];
  const child = spawn(program, [...start, ...options, ...args], {
    env: {
      ...process.env,
      ...env,
      EXTENSIONS_GALLERY: "{}",
      XDG_DATA_HOME: scratch,
      PASSWORD: password,
    },
    detached: true,
  });
  const exited = once(child, "exit");
  const kill = () => {
    const isRunning = child.exitCode === null && child.signalCode === null;
    if (child.pid && isRunning) process.kill(-child.pid, "SIGKILL");
    rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  };
  process.once("exit", kill);
  const address = await addressOf(child, exited);
  return {
    urlOf(path) {
      const kind = path.endsWith(".code-workspace") ? "workspace" : "folder";
      return new URL(`${address}/?${kind}=${encodeURIComponent(path)}`);
    },
    stop: async () => {
      kill();
      await exited;
    },
  };
}

/** Waits until code-server prints the address at which it listens. */
function addressOf(
  child: ChildProcessWithoutNullStreams,
  exited: Promise<unknown>,
): Promise<string> {
  let output = "";
  return new Promise((resolve, reject) => {
    const fail = (why: string) =>
      reject(new Stop(`VS Code cannot start: code-server ${why}.\n${output}`));
    const read = (chunk: Buffer) => {
      output = (output + chunk.toString()).slice(-MOST_OUTPUT_CHARS);
      const found = /listening on (http:\/\/127\.0\.0\.1:\d+)\//.exec(output)?.[1];
      if (found) resolve(found);
    };
    child.stdout.on("data", read);
    child.stderr.on("data", read);
    exited.then(() => fail("stopped"), reject);
    const giveUp = () => fail(`did not listen within ${START_SECONDS} s`);
    setTimeout(giveUp, START_SECONDS * 1000).unref();
  });
}
