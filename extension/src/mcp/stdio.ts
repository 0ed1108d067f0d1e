/** MCP on standard input and output. */

import { deserializeMessage, type JSONRPCMessage, type Transport } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Engine } from "../engine/engine.js";
import { Lines } from "../lines.js";
import { createServer } from "./server.js";

const [PARSE_ERROR, INVALID_REQUEST] = [-32700, -32600];
const ID = String.raw`"id"\s*:\s*(\d+|"[\w .:-]*")`;
const VERSION = String.raw`"jsonrpc"\s*:\s*"2\.0"`;
/** Clients put the id before or after the parameters. */
const ID_AT_START = new RegExp(String.raw`^\s*\{\s*(?:"\w+"\s*:\s*"[^"]*"\s*,\s*)*${ID}`);
const ID_AT_END = new RegExp(String.raw`${ID}\s*(?:,\s*${VERSION}\s*)?\}\s*$`);

export function serveOnStdio(engine: Engine): void {
  serveStdio(() => createServer(engine), { transport: new Stdio(engine) });
}

/** The SDK's own transport ends at a line that is too long, is silent on a malformed one, and drops what is running at the end of input. */
class Stdio implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;
  private hasEnded = false;
  /** The server's own requests that have no response yet. */
  private readonly asked = new Set<unknown>();

  constructor(private readonly engine: Engine) {}

  start(): Promise<void> {
    let mostBytes = this.engine.maxRequestBytes();
    const lines = new Lines(() => (mostBytes = this.engine.maxRequestBytes()));
    const take = (chunk?: Buffer) => {
      for (const line of lines.take(chunk))
        void (line.length > mostBytes ? this.refuseOversized(line) : this.receive(line.toString().trim()));
    };
    process.stdin.on("data", take).on("end", () => {
      take();
      this.hasEnded = true;
      this.engine.endChores();
      void this.closeIfStuck();
    });
    return Promise.resolve();
  }

  send(message: object): Promise<void> {
    if ("method" in message && "id" in message) this.asked.add(message.id);
    process.stdout.write(`${JSON.stringify(message)}\n`);
    return this.closeIfStuck();
  }

  close(): Promise<void> {
    this.asked.clear();
    this.onclose?.();
    return Promise.resolve();
  }

  private async receive(line: string): Promise<void> {
    let message;
    try {
      message = deserializeMessage(line);
    } catch (error) {
      const code = error instanceof SyntaxError ? PARSE_ERROR : INVALID_REQUEST;
      return this.fail(line, code, "This line is not a JSON-RPC message. Send one JSON object a line.");
    }
    if (!("method" in message)) this.asked.delete(message.id);
    this.onmessage?.(message);
  }

  /** The core words the refusal, and audits it. */
  private async refuseOversized(line: Buffer): Promise<void> {
    const step = await this.engine.call(line);
    const why = step.step === "done" && !step.result.success ? step.result.error : "The request is too large.";
    return this.fail(`${line.subarray(0, 256).toString()}\n${line.subarray(-256).toString()}`, INVALID_REQUEST, why);
  }

  private fail(line: string, code: number, message: string): Promise<void> {
    const id = (ID_AT_START.exec(line.slice(0, 256)) ?? ID_AT_END.exec(line.slice(-256)))?.[1];
    return this.send({
      jsonrpc: "2.0",
      id: id?.startsWith('"') ? id.slice(1, -1) : id ? Number(id) : undefined,
      error: { code, message },
    });
  }

  /** After the end of input, calls still finish, but no question can be answered. */
  private async closeIfStuck(): Promise<void> {
    if (this.hasEnded && this.asked.size > 0) await this.close();
  }
}
