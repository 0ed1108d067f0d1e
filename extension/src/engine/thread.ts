/** Calls the methods of an object that lives on another thread. */

import { type MessagePort, Worker } from "node:worker_threads";

type Method = (...args: never[]) => unknown;
type Methods<T> = { [K in keyof T]: Method };

interface Request {
  id: number;
  method: string;
  args: never[];
  /** Where among the arguments a listener stood, or -1. */
  listenerAt: number;
}

/** A value that a method has given to its request's listener. */
interface Note {
  id: number;
  note: unknown;
}

type Response = { id: number; value: unknown } | { id: number; error: string };

/** Starts each request in the order that it was sent, and answers it when it has finished. */
export function serve<T extends Methods<T>>(port: MessagePort, target: T): void {
  const answer = async ({ id, method, args, listenerAt }: Request): Promise<Response> => {
    const listener = (note: unknown) => {
      if (note !== undefined) port.postMessage({ id, note });
    };
    if (listenerAt >= 0) args[listenerAt] = listener as never;
    try {
      return { id, value: await target[method as keyof T](...args) };
    } catch (error) {
      return { id, error: String(error) };
    }
  };
  port.on("message", (request: Request) => {
    void answer(request).then((response) => port.postMessage(response));
  });
}

/** A thread that starts with the first request, and again with the first one after it died. */
export class Thread<T extends Methods<T>> {
  private worker: Worker | undefined;
  private nextId = 0;
  private readonly waiting = new Map<number, (response: Response) => void>();
  private readonly listeners = new Map<number, ((note: unknown) => void) | undefined>();

  constructor(
    private readonly script: string,
    private readonly startingData: () => unknown,
  ) {}

  get isRunning(): boolean {
    return this.worker !== undefined;
  }

  /** How many requests it has not answered. */
  get load(): number {
    return this.waiting.size;
  }

  /** One argument may be a function, which is called with each value that the method gives it. */
  async request<K extends keyof T & string>(
    method: K,
    ...args: Parameters<T[K]>
  ): Promise<Awaited<ReturnType<T[K]>>> {
    const id = this.nextId++;
    this.worker ??= this.start();
    const worker = this.worker;
    // An idle thread does not keep the process alive.
    worker.ref();
    const listenerAt = args.findIndex((arg) => typeof arg === "function");
    this.listeners.set(id, args[listenerAt]);
    const values = args.map((arg, at) => (at === listenerAt ? undefined : arg));
    const response = await new Promise<Response>((resolve) => {
      this.waiting.set(id, resolve);
      worker.postMessage({ id, method, args: values, listenerAt });
    });
    this.waiting.delete(id);
    this.listeners.delete(id);
    if (this.waiting.size === 0) worker.unref();
    if ("error" in response) throw new Error(response.error);
    return response.value as Awaited<ReturnType<T[K]>>;
  }

  dispose(): void {
    void this.worker?.terminate();
  }

  private start(): Worker {
    let error = "Cordon's engine stopped.";
    // Each thread's short-lived garbage would otherwise take tens of megabytes.
    const resourceLimits = { maxYoungGenerationSizeMb: 4 };
    return new Worker(this.script, {
      workerData: this.startingData(),
      execArgv: [],
      // Node's list of open files slows each open. Where the lock is a file, it frees that when the
      // thread dies.
      trackUnmanagedFds: process.platform !== "linux",
      resourceLimits,
    })
      .on("message", (message: Response | Note) => {
        if ("note" in message) this.listeners.get(message.id)?.(message.note);
        else this.waiting.get(message.id)?.(message);
      })
      .on("error", (thrown) => {
        error = `Cordon's engine stopped: ${thrown.message}`;
      })
      .on("exit", () => {
        this.worker = undefined;
        for (const [id, resolve] of this.waiting) resolve({ id, error });
      });
  }
}
