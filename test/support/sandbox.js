/** A workspace for commands, whose user has a home of the test's own making. */

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { dirname } from "node:path";
import { setTimeout } from "node:timers/promises";
import { findOnPath } from "../../scripts/shell.ts";
import { git, Space } from "./space.js";

export const ON_LINUX = { skip: process.platform !== "linux" };
export const COMMIT = "git -c user.name=Test -c user.email=test@example.com commit -qm";

export const BWRAP = findOnPath("bwrap");

const PATIENCE_MS = 30_000;
const REAL_ENV = process.env;
const REAL_HOME = REAL_ENV.HOME;
const PROGRAMS = [process.execPath, BWRAP, findOnPath("git")].filter(Boolean);
const PATH = [...PROGRAMS.map((program) => dirname(program)), "/usr/bin", "/bin"].join(":");

/** A value that is random enough to count as a credential. */
export function madeUp(length = 32) {
  const letters = randomBytes(3 * length).toString("base64");
  return `k7Q${letters.replace(/[^A-Za-z0-9]/g, "")}`.slice(0, length);
}

/** What `rev` makes of a value. No mask knows that, so only the sandbox can keep it back. */
export function reversed(text) {
  return [...text].reverse().join("");
}

export class CommandSpace extends Space {
  /** An engine in this process takes the same environment as one of its own. */
  constructor(test, files) {
    super(test, files);
    this.user = this.path("../user");
    fs.mkdirSync(this.user, { recursive: true });
    process.env = this.env = { PATH, LANG: "C.UTF-8", HOME: this.user, CORDON_HOME: this.home };
    // Node looks for the home folder in the real environment.
    REAL_ENV.HOME = this.user;
    this.endings.push(() => (process.env = Object.assign(REAL_ENV, { HOME: REAL_HOME })));
  }

  /** An agent that may run any command. `agent.run` gives the result of one that ran. */
  runner(grants = [], changes = {}, network = undefined) {
    const agent = this.agent({ grants: ["run", ...grants], ...changes }, undefined, network);
    return withRun(agent);
  }

  commit() {
    git(this.root, "init", "-q", "-b", "main");
    git(this.root, "add", "-A");
    git(
      this.root,
      "-c",
      "user.name=Test",
      "-c",
      "user.email=t@example.com",
      "commit",
      "-qm",
      "First",
    );
  }

  git(...args) {
    return git(this.root, ...args);
  }

  has(relative) {
    return fs.lstatSync(this.path(relative), { throwIfNoEntry: false }) !== undefined;
  }

  /**
   * Starts a command that runs `before`, waits, and runs `after`. Gives the function that lets it go
   * on, and then gives its result. The two signs lie where no change is journalled.
   */
  async pause(start, before, after) {
    const [waiting, going] = ["waiting", "going"].map(
      (name) => `node_modules/${name}-${madeUp(8)}`,
    );
    fs.mkdirSync(this.path("node_modules"), { recursive: true });
    const wait = `touch ${waiting}; until [ -e ${going} ]; do sleep 0.02; done`;
    const result = start(`${before}; ${wait}; ${after}`);
    await until(() => this.has(waiting));
    const goOn = () => this.put(going, "") && result;
    return Object.assign(goOn, { result });
  }
}

export function withRun(agent) {
  return Object.assign(agent, { run: (command, more) => agent.ok("run", { command, ...more }) });
}

export async function until(isSo) {
  const deadline = Date.now() + PATIENCE_MS;
  while (!isSo()) {
    assert.ok(Date.now() < deadline, `Never came true: ${isSo}`);
    await setTimeout(10);
  }
}

/** A sleep that can be told from all others on the machine. */
export function markedSleep() {
  const seconds = `600.${randomBytes(4).readUInt32BE()}`;
  const isIt = (id) => {
    try {
      return fs.readFileSync(`/proc/${id}/cmdline`, "utf8") === `sleep\0${seconds}\0`;
    } catch {
      return false;
    }
  };
  return { command: `sleep ${seconds}`, count: () => fs.readdirSync("/proc").filter(isIt).length };
}

export function warningsOf(result) {
  return (result.warnings ?? []).join("\n");
}

export function filesOf(result) {
  return result.files.map(({ action, file_path }) => `${action} ${file_path}`);
}
