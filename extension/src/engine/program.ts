/** One sandboxed program, from its start until none of its processes is left. */

import { type ChildProcess, spawn } from "node:child_process";
import { Server } from "node:net";
import type { Duplex, Readable } from "node:stream";
import type { Launch } from "../generated/protocol.js";
import { coverInherited } from "./inherited.js";
import { statusOfSignal } from "./signal-status.js";

/** Past this, the program waits until the core has taken its output. */
const MOST_HELD_BYTES = 1 << 20;
/**
 * On some systems a process can outlive the program and keep its output open. So the output also
 * counts as ended once this many takes after the program's exit have found nothing.
 */
const MOST_EMPTY_TAKES = 40;
/** Descriptor 3 is the gate, 4 brings the sandbox's listening sockets, and 5 has bubblewrap's info. */
const STDIO = ["ignore", "pipe", "pipe", "pipe", "ipc", "pipe"] as const;

export class Program {
  readonly child: ChildProcess;
  hasBegun = false;
  private readonly gate: Duplex;
  private readonly outputs: Readable[];
  private chunks: Buffer[] = [];
  private heldBytes = 0;
  private info = "";
  private status: number | undefined;
  private emptyTakes = 0;
  private isClosed = false;
  private isLetGo = false;

  constructor(
    { program, args, environment, cwd }: Launch,
    private readonly onNews: () => void,
    onListener: (port: unknown, server: Server) => void,
  ) {
    this.child = spawn(program, args, {
      cwd,
      env: environment,
      detached: true,
      stdio: [...STDIO, ...coverInherited(STDIO.length)],
    });
    const [, stdout, stderr, gate, , info] = this.child.stdio as unknown as Duplex[];
    if (!stdout || !stderr || !gate || !info) throw new Error("The program has no pipes.");
    this.gate = gate.on("error", () => undefined).on("data", () => (this.hasBegun = true));
    this.outputs = [stdout, stderr];
    for (const output of this.outputs) output.on("data", (chunk: Buffer) => this.hold(chunk));
    info.on("data", (chunk: Buffer) => (this.info += chunk.toString()));
    this.child
      .on("message", (port, handle) => {
        if (handle instanceof Server) onListener(port, handle);
      })
      .on("exit", (code, signal) => {
        this.status = code ?? statusOfSignal(signal ?? "SIGKILL");
        gate.end();
      })
      .on("close", () => {
        this.isClosed = true;
        onNews();
      });
  }

  /** The program has no exit code until all of its output has come. */
  get exitCode(): number | undefined {
    const hasOutputEnded = this.isClosed || this.emptyTakes > MOST_EMPTY_TAKES;
    return hasOutputEnded ? this.status : undefined;
  }

  get hasNews(): boolean {
    return this.exitCode !== undefined || this.heldBytes >= MOST_HELD_BYTES;
  }

  letGo(): void {
    if (!this.isLetGo && this.gate.writable) this.gate.write("go\n");
    this.isLetGo = true;
  }

  take(): Buffer {
    const bytes = Buffer.concat(this.chunks);
    this.chunks = [];
    this.heldBytes = 0;
    if (this.status !== undefined && bytes.length === 0) this.emptyTakes++;
    for (const output of this.outputs) output.resume();
    return bytes;
  }

  /**
   * Kills the first process in the sandbox. The sandbox's own program then exits, but only after
   * every process in it.
   */
  stop(): void {
    this.gate.end();
    const firstPid = /"child-pid": *(\d+)/.exec(this.info)?.[1] ?? this.child.pid;
    try {
      if (this.status === undefined && firstPid !== undefined)
        process.kill(Number(firstPid), "SIGKILL");
    } catch {
      // It has just ended by itself.
    }
  }

  dispose(): void {
    this.stop();
    for (const output of this.outputs) output.destroy();
  }

  private hold(chunk: Buffer): void {
    this.chunks.push(chunk);
    this.heldBytes += chunk.length;
    if (this.heldBytes < MOST_HELD_BYTES) return;
    for (const output of this.outputs) output.pause();
    this.onNews();
  }
}
