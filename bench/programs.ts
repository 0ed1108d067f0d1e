/** The programs that are timed, each a process that answers a line of JSON with a line of JSON. */

import assert from "node:assert/strict";
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import type { ToolArgs, ToolName, ToolResult } from "../extension/src/generated/protocol.js";
import { setUpFff, setUpRecentNode, setUpSandboxRuntime } from "../scripts/setup/peers.js";

/** Rates stay on, at limits that a benchmark does not reach. */
const RATES = ["callsPerMinute", "writesPerMinute", "fetchesPerMinute", "dailyTokens"];
const UNREACHED = RATES.flatMap((name) => ["--set", `limits.${name}=${1e9}`]);

const cordon = (command: string, root: string) => [
  "dist/cordon.js",
  command,
  "--root",
  root,
  "--allow",
  "write",
  ...UNREACHED,
];

class Program {
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly lines: AsyncIterator<string, undefined>;

  constructor(args: string[], env: NodeJS.ProcessEnv = {}, node = process.execPath) {
    this.child = spawn(node, args, { env: { ...process.env, ...env } });
    this.lines = createInterface(this.child.stdout)[Symbol.asyncIterator]();
  }

  /** Gives the peak resident size, or the present one. */
  megabytes(field: "VmHWM" | "VmRSS" = "VmHWM"): number {
    const kilobytes = new RegExp(`${field}:\\s+(\\d+)`).exec(this.facts("status"))?.[1];
    return Number(kilobytes) / 1024;
  }

  /** Waits until it has stopped using the processor, so that its chores do not slow a peer. */
  async rest(): Promise<void> {
    // The 14th and 15th fields count its time in user and in kernel mode.
    const ticks = () => this.facts("stat").split(" ").slice(13, 15).join();
    let before = "";
    while (before !== ticks()) {
      before = ticks();
      await setTimeout(200);
    }
  }

  /** A peer that catches the signal to tidy up ends with its input. */
  stop(): void {
    this.child.stdin.end();
    this.child.kill();
  }

  /** Reads one of its files in `/proc`, which only Linux has. */
  private facts(name: string): string {
    const path = `/proc/${this.child.pid}/${name}`;
    return existsSync(path) ? readFileSync(path, "utf8") : "";
  }

  protected tell(message: unknown): void {
    this.child.stdin.write(`${JSON.stringify(message)}\n`);
  }

  protected async ask<T>(message: unknown): Promise<T> {
    this.tell(message);
    const line = await this.lines.next();
    return JSON.parse(line.value ?? "") as T;
  }
}

export class Cordon extends Program {
  constructor(root: string, home: string, options: string[] = []) {
    super([...cordon("call", root), ...options], {
      CORDON_HOME: home,
    });
  }

  call<T extends ToolName>(tool: T, args: ToolArgs[T]): Promise<ToolResult<T>> {
    return this.ask({ tool, args });
  }

  async ok<T extends ToolName>(
    tool: T,
    args: ToolArgs[T],
  ): Promise<ToolResult<T> & { success: true }> {
    const result = await this.call(tool, args);
    if (!result.success) assert.fail(result.error);
    return result;
  }
}

/** The library in one process that stays, as Cordon's does. */
export class SandboxRuntime extends Program {
  constructor(root: string) {
    const { library, path } = setUpSandboxRuntime();
    super(["bench/sandbox-runtime.mjs", library, root], { PATH: path }, setUpRecentNode());
  }

  /** Gives the exit code. */
  run(command: string): Promise<number> {
    return this.ask(command);
  }
}

export class Fff extends Program {
  constructor(root: string) {
    super(["bench/fff.mjs", setUpFff(), root]);
  }

  /** Gives the file of each match. */
  grep(name: string): Promise<string[]> {
    return this.ask(name);
  }
}

export class McpServer extends Program {
  /** Its results are text alone. */
  static cordon(root: string, home: string, nodeOptions: string[] = []): Promise<McpServer> {
    const args = [...nodeOptions, ...cordon("mcp", root), "--results", "text"];
    return new McpServer(args, { CORDON_HOME: home }).start();
  }

  static filesystem(root: string): Promise<McpServer> {
    return new McpServer([
      "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js",
      root,
    ]).start();
  }

  /** Calls a tool that has to succeed, and gives its text. */
  async ok(name: string, args: unknown): Promise<string> {
    type Answer = { result: { isError?: boolean; content: { text: string }[] } };
    const { result } = await this.ask<Answer>({
      jsonrpc: "2.0",
      id: 1,
      method: "tools/call",
      params: { name, arguments: args },
    });
    const text = result.content[0]?.text ?? "";
    assert.ok(!result.isError, text);
    return text;
  }

  private async start(): Promise<this> {
    const params = {
      protocolVersion: "2025-11-25",
      capabilities: {},
      clientInfo: { name: "bench", version: "1" },
    };
    await this.ask({ jsonrpc: "2.0", id: 0, method: "initialize", params });
    this.tell({ jsonrpc: "2.0", method: "notifications/initialized" });
    await this.ask({ jsonrpc: "2.0", id: 1, method: "tools/list" });
    return this;
  }
}
