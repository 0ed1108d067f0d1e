/**
 * The engine's side of the thread that watches folders. Only Linux can prove that no event is still
 * to come.
 */

import { join } from "node:path";
import {
  MessageChannel,
  type MessagePort,
  receiveMessageOnPort,
  Worker,
} from "node:worker_threads";

/** How long the thread gets to answer, even if it has just been given a whole tree. */
const PATIENCE_MS = 5000;

export interface Line {
  port: MessagePort;
  /** Turns from 0 to 1 when an answer is on the port. */
  answered: Int32Array;
}

export class Watches {
  private thread: (Line & { id: number; worker: Worker }) | undefined;
  private canWatch = process.platform === "linux";

  /** `folder` is the one that the build put the scripts in. */
  constructor(private readonly folder: string) {}

  add(id: number, folders: string): boolean {
    if (!this.canWatch) return false;
    if (this.thread?.id !== id) this.end();
    this.thread ??= this.start(id);
    this.thread.port.postMessage(folders);
    return true;
  }

  changedFolders(id: number): string | undefined {
    if (this.thread?.id !== id) return undefined;
    const { port, answered } = this.thread;
    port.postMessage(undefined);
    // Where the system's events never come, as in some sandboxes, only one call waits for them.
    this.canWatch = Atomics.wait(answered, 0, 0, PATIENCE_MS) !== "timed-out";
    Atomics.store(answered, 0, 0);
    const changed = receiveMessageOnPort(port)?.message as string | undefined;
    if (changed === undefined || !this.canWatch) this.end();
    return changed;
  }

  end(): void {
    void this.thread?.worker.terminate();
    this.thread = undefined;
  }

  private start(id: number) {
    const { port1, port2 } = new MessageChannel();
    const answered = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
    const worker = new Worker(join(this.folder, "watcher.js"), {
      workerData: { port: port2, answered } satisfies Line,
      transferList: [port2],
      execArgv: [],
      resourceLimits: { maxYoungGenerationSizeMb: 2 },
    });
    worker.on("error", () => (this.canWatch = false)).unref();
    return { id, worker, port: port1, answered };
  }
}
