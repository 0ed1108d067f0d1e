/** A temporary workspace on real disk, and agents that work in it. */

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join, resolve, sep } from "node:path";
import { createInterface } from "node:readline";
import { Engine } from "../../extension/src/engine/engine.ts";
import { describeMachine } from "../../extension/src/engine/machine.ts";

export const COMMAND = resolve("dist/cordon.js");

/** Whether this is the stage `windows`. Wine makes no links, and renames nothing to another letter case. */
export const IS_WINE = "WINEPREFIX" in process.env && process.platform === "win32";
/** The options of a test that needs Unix's modes, owners or special files. */
export const UNIX = { skip: process.platform === "win32" };

/** A path as Cordon prints it. */
export const withSlashes = (path) => path.replaceAll(sep, "/");

/** The `NODE_OPTIONS` with which a process first loads a script of this folder. */
export const preloading = (name) => `--require ${JSON.stringify(resolve("test/support", name))}`;

/** Git, without the settings of whoever runs the tests. */
export function git(folder, ...args) {
  const env = {
    ...process.env,
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_CONFIG_NOSYSTEM: "1",
    XDG_CONFIG_HOME: folder,
  };
  return execFileSync("git", args, { cwd: folder, env, encoding: "utf8", stdio: "pipe" });
}

/** The ticket and the answer with which the user decides a step's request. */
export function deciding({ ticket, question }, choice) {
  return [ticket, { approve: { decision: { choice, hash: question.request.hash } } }];
}

export class Space {
  base = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "cordon-test-")));
  root = join(this.base, "project");
  home = join(this.base, "state");
  env = { ...process.env, CORDON_HOME: this.home };
  endings = [];

  /** It is removed after `test`, if one is given. */
  constructor(test, files = {}) {
    fs.mkdirSync(this.root);
    for (const [path, bytes] of Object.entries(files)) this.put(path, bytes);
    test?.after(async () => {
      // Windows removes no folder that a process is still in.
      if (process.platform === "win32")
        await Promise.all(this.endings.splice(0).map((end) => end()));
      this.remove();
    });
  }

  remove() {
    this.endings.forEach((end) => end());
    fs.rmSync(this.base, { recursive: true, force: true, maxRetries: 3 });
  }

  path(relative) {
    return join(this.root, relative);
  }

  /** Creates the folders above it. */
  place(relative) {
    fs.mkdirSync(dirname(this.path(relative)), { recursive: true });
    return this.path(relative);
  }

  put(relative, bytes) {
    fs.writeFileSync(this.place(relative), bytes);
    return this.path(relative);
  }

  text(relative) {
    return fs.readFileSync(this.path(relative), "utf8");
  }

  /** Everything under a folder but Cordon's state, with its mode and content. */
  snapshot(folder = this.base, found = {}, prefix = "") {
    for (const name of fs.readdirSync(folder)) {
      const path = join(folder, name);
      if (path === this.home) continue;
      const stats = fs.lstatSync(path);
      const content = stats.isFile()
        ? fs.readFileSync(path, "latin1")
        : stats.isSymbolicLink()
          ? fs.readlinkSync(path)
          : "";
      found[prefix + name] = `${stats.mode.toString(8)} ${content}`;
      if (stats.isDirectory()) this.snapshot(path, found, `${prefix}${name}/`);
    }
    return found;
  }

  engine(changes = {}, host = undefined, network = undefined) {
    const defaults = {
      home: this.home,
      roots: [{ path: this.root }],
      settings: {},
      grants: ["write"],
      trusted: true,
      can_ask: false,
    };
    const engine = new Engine(
      resolve("dist"),
      { ...describeMachine(), ...defaults, ...changes },
      host,
      network,
    );
    this.endings.push(() => engine.dispose());
    return engine;
  }

  /** An agent in this process. */
  agent(changes, host, network) {
    const engine = this.engine(changes, host, network);
    return new Agent(async (request) => (await engine.call(request)).result);
  }

  /** An agent whose model is shown text. Each result has that as `shown`, and its `images`. */
  model(changes) {
    const engine = this.engine(changes);
    return new Agent(async (request) => {
      const { result, text, images = [] } = await engine.call(request, { format: "text" });
      return { ...result, shown: text.join(""), images };
    });
  }

  /** An agent in a `cordon call` process of its own. */
  process(args = ["--allow", "write"], options = {}) {
    const { command = COMMAND, node = process.execPath, ...rest } = options;
    const child = spawn(node, [command, "call", "--root", this.root, ...args], {
      env: this.env,
      ...rest,
    });
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    child.stdin.on("error", () => undefined);
    this.endings.push(() => child.kill());
    const agent = new Agent(async (request) => {
      child.stdin.write(`${request}\n`);
      return JSON.parse((await lines.next()).value ?? "null");
    });
    return Object.assign(agent, { child });
  }

  /**
   * Serves `pages`, by the start of their path, on loopback. A page is its HTML, or a function of
   * the response.
   */
  async serve(pages) {
    const asked = [];
    const server = createServer((request, response) => {
      asked.push(request.url);
      const page = Object.entries(pages).findLast(([start]) => request.url.startsWith(start))?.[1];
      if (typeof page === "function") page(response, request);
      else
        response
          .writeHead(page === undefined ? 404 : 200, { "content-type": "text/html" })
          .end(page);
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    this.endings.push(() => server.close().closeAllConnections());
    const { port } = server.address();
    return { server, asked, port, host: `127.0.0.1:${port}`, url: `http://127.0.0.1:${port}` };
  }

  /** Whether a change is under way in any project, or was interrupted. */
  hasPendingChange() {
    const folder = join(this.home, "projects");
    const ids = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
    return ids.some((id) => fs.existsSync(join(folder, id, "pending.change")));
  }

  /** The records of the audit log. */
  audit() {
    return JSON.parse(this.cli(["audit", "list", "--json"]).stdout).records;
  }

  cli(args, input = "") {
    return spawnSync(process.execPath, [COMMAND, ...args], {
      cwd: this.root,
      env: this.env,
      input,
      encoding: "utf8",
    });
  }
}

class Agent {
  constructor(send) {
    this.send = send;
  }

  call(tool, args = {}) {
    return this.send(JSON.stringify({ tool, args }));
  }

  async ok(tool, args) {
    const result = await this.call(tool, args);
    assert.equal(result.success, true, JSON.stringify(result));
    return result;
  }

  async refused(code, tool, args) {
    const result = await this.call(tool, args);
    assert.equal(result.code, code, JSON.stringify(result));
    return result;
  }
}
