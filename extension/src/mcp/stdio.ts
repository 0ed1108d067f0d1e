/** MCP on standard input and output. */

import {
  deserializeMessage,
  type JSONRPCMessage,
  type Transport,
} from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Engine } from "../engine/engine.js";
import type { Results } from "../generated/protocol.js";
import { Lines } from "../lines.js";
import { createServer } from "./server.js";

const PARSE_ERROR = -32700;
const INVALID_REQUEST = -32600;
/** The id of a line that cannot be parsed is looked for within this distance of either end. */
const ID_REACH = 256;
const ID = String.raw`"id"\s*:\s*(\d+|"[\w .:-]*")`;
const VERSION = String.raw`"jsonrpc"\s*:\s*"2\.0"`;
/** Clients put the id before or after the parameters. */
const ID_AT_START = new RegExp(String.raw`^\s*\{\s*(?:"\w+"\s*:\s*"[^"]*"\s*,\s*)*${ID}`);
const ID_AT_END = new RegExp(String.raw`${ID}\s*(?:,\s*${VERSION}\s*)?\}\s*$`);

export function serveOnStdio(engine: Engine, results?: Results): void {
  serveStdio(() => createServer(engine, results), { transport: new Stdio(engine) });
}

/**
 * The SDK's own transport ends at a line that is too long, is silent on a malformed one, and drops
 * what is running at the end of input.
 */
class Stdio implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;
  private hasEnded = false;
  /** The server's own requests that have no response yet. */
  private readonly asked = new Set<unknown>();

  constructor(private readonly engine: Engine) {}

  start(): Promise<void> {
    const lines = new Lines(() => this.engine.maxRequestBytes());
    const take = (chunk?: Buffer) => {
      for (const line of lines.take(chunk)) {
        if (this.engine.sizeProblem(line)) void this.refuseOversized(line);
        else void this.receive(line.toString().trim());
      }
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
      return this.fail(
        line,
        code,
        "This line is not a JSON-RPC message. Send one JSON object a line.",
      );
    }
    if (!("method" in message)) this.asked.delete(message.id);
    this.onmessage?.(message);
  }

  /** The core words the refusal, and audits it. */
  private async refuseOversized(line: Buffer): Promise<void> {
    const step = await this.engine.call(line);
    const why =
      step.step === "done" && !step.result.success
        ? step.result.error
        : "The request is too large.";
    const start = line.subarray(0, ID_REACH).toString();
    const end = line.subarray(-ID_REACH).toString();
    return this.fail(`${start}\n${end}`, INVALID_REQUEST, why);
  }

  private fail(line: string, code: number, message: string): Promise<void> {
    return this.send({ jsonrpc: "2.0", id: idIn(line), error: { code, message } });
  }

  /** After the end of input, calls still finish, but no question can be answered. */
  private async closeIfStuck(): Promise<void> {
    if (this.hasEnded && this.asked.size > 0) await this.close();
  }
}

/** Finds the request's id in a line that cannot be parsed. */
function idIn(line: string): string | number | undefined {
  const match = ID_AT_START.exec(line.slice(0, ID_REACH)) ?? ID_AT_END.exec(line.slice(-ID_REACH));
  const id = match?.[1];
  if (!id) return undefined;
  return id.startsWith('"') ? id.slice(1, -1) : Number(id);
}
