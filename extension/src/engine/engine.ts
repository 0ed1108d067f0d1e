/**
 * The core on real disk. It carries calls in and steps out, has their jobs done, and outlives a
 * trap.
 */

import type {
  Answer,
  Caller,
  CommandArgs,
  CommandName,
  CommandResult,
  Config,
  Document,
  Step,
} from "../generated/protocol.js";
import type { CancelFlag } from "./cancel.js";
import { Chores } from "./chores.js";
import { type Bindings, compileCore, instantiateCore } from "./core.js";
import { drive, finished, type Handlers } from "./driver.js";
import { NodeHost } from "./host.js";
import type { Network } from "./network.js";
import { readPdf } from "./pdf.js";
import { Jobs, WORKERS } from "./pool.js";
import type { Processes } from "./processes.js";
import { Watches } from "./watches.js";

/** The questions that the machine can answer. */
type OwnQuestion = "work" | "wait" | "resolve" | "http" | "pdf" | ProcessQuestion;
type ProcessQuestion = "describe" | "listen" | "launch" | "follow" | "execute";

/** A step that a door has to act on. */
export type DoorStep = Exclude<Step, { step: OwnQuestion }>;

/** An agent's call: its JSON, or the value of that. */
export type Request = string | Uint8Array | { tool: string; args: unknown };

/**
 * A listener that is called after each job or request that a call has got through. While a command
 * runs, it is also given the new output, masked, which is empty if the command is silent.
 */
export type OnStep = (output?: string) => void;

export class Engine {
  private readonly module: WebAssembly.Module;
  private bindings: Bindings;
  private core: InstanceType<Bindings["WasmCore"]>;

  private documents: Document[] = [];
  private readonly chores = new Chores((cancelFlag) => {
    if (this.core.hasChores()) void this.command('{"tool": "chores"}', {}, cancelFlag);
  });

  /** `folder` is the one that the build put the core in. */
  constructor(
    private readonly folder: string,
    private config: Config,
    private readonly host = new NodeHost(),
    private readonly network?: Network,
  ) {
    host.watches = new Watches(folder);
    this.module = compileCore(folder);
    this.bindings = instantiateCore(this.module);
    this.core = new this.bindings.WasmCore(host, { workers: WORKERS, ...config });
  }

  configure(config: Config): void {
    this.core.configure({ workers: WORKERS, ...config });
    this.config = config;
  }

  /** What is wrong with the settings, the grants or a root, worded for the user. */
  problem(): string | undefined {
    return this.core.problem();
  }

  /** What the user has set to no effect, worded for them. */
  notices(): string[] {
    return this.core.notices();
  }

  /** Stores the editor's rules for every other door. If it cannot, it gives the reason. */
  shareRules(): string | undefined {
    return this.core.shareRules();
  }

  maxRequestBytes(): number {
    return this.core.maxRequestBytes();
  }

  /** Why some JSON is too large for a door to parse, if it is. */
  sizeProblem(json: Uint8Array): string | undefined {
    return this.core.sizeProblem(json);
  }

  /**
   * Tells the core of all documents with unsaved typing: in full those that have changed since it
   * was last told, and the rest by their paths.
   */
  setDocuments(changed: Document[], unchanged: string[]): void {
    this.core.setDocuments(changed, unchanged);
    const kept = this.documents.filter(({ path }) => unchanged.includes(path));
    this.documents = [...kept, ...changed];
  }

  /** Tells the core of files that the user has saved, made, moved or deleted. */
  noteUserActs(paths: string[]): void {
    this.core.noteUserActs(paths);
  }

  call(
    request: Request,
    caller: Caller = {},
    cancelFlag?: CancelFlag,
    onStep?: OnStep,
  ): Promise<DoorStep> {
    const bytes = bytesOf(request);
    return this.chores.around(() =>
      this.run(cancelFlag, () => this.core.call(bytes, caller), onStep),
    );
  }

  /**
   * Continues an agent's call that its client has sent again, with the answer to the core's
   * question.
   */
  takeUp(
    request: string,
    caller: Caller,
    ticket: string,
    answer: Answer,
    cancelFlag?: CancelFlag,
    onStep?: OnStep,
  ): Promise<DoorStep> {
    return this.run(
      cancelFlag,
      () => this.core.takeUp(Buffer.from(request), caller, ticket, answer),
      onStep,
    );
  }

  /** Runs the user's own command. No agent's text may ever be sent here. */
  command(request: string, caller: Caller = {}, cancelFlag?: CancelFlag): Promise<DoorStep> {
    return this.run(cancelFlag, () => this.core.command(Buffer.from(request), caller));
  }

  /** Runs a command to its result. Use it only without an editor, where it has nothing to ask. */
  async order<C extends CommandName>(
    tool: C,
    args: CommandArgs[C],
    caller: Caller = {},
  ): Promise<{ result: CommandResult<C>; text: string[] }> {
    return finished(await this.command(JSON.stringify({ tool, args }), caller));
  }

  resume(
    ticket: string,
    answer: Answer,
    cancelFlag?: CancelFlag,
    onStep?: OnStep,
  ): Promise<DoorStep> {
    return this.run(cancelFlag, () => this.core.resume(ticket, answer), onStep);
  }

  /** Stops chores once no more calls will come. Calls that are under way still finish. */
  endChores(): void {
    this.chores.end();
  }

  dispose(): void {
    this.endChores();
    this.host.reset();
  }

  /** Runs the core from `start`, and answers its questions until one is for the door or it is done. */
  private async run(
    cancelFlag: CancelFlag | undefined,
    start: () => unknown,
    onStep?: OnStep,
  ): Promise<DoorStep> {
    const jobs = new Jobs(this.folder, this.module, cancelFlag);
    let processes: Processes | undefined;
    const getProcesses = async () => (processes ??= await this.loadProcesses());
    const handlers: Handlers<OwnQuestion> = {
      work: (work) => jobs.next(work),
      wait: ({ milliseconds }) =>
        new Promise((answer) => setTimeout(answer, milliseconds, { wait: {} })),
      resolve: async (question) => (await this.loadNetwork()).resolve(question, cancelFlag),
      http: async (request) => (await this.loadNetwork()).get(request, cancelFlag),
      pdf: (question) => readPdf(this.folder, question, cancelFlag),
      describe: async () => (await getProcesses()).describe(),
      listen: async (purpose) => (await getProcesses()).listen(purpose),
      launch: async (launch) => (await getProcesses()).launch(launch),
      execute: async (question) => (await getProcesses()).execute(question),
      follow: async (follow) => {
        onStep?.(follow.shown);
        return (await getProcesses()).follow(follow);
      },
    };
    const resume = (ticket: string, answer: Answer) => {
      onStep?.();
      return this.step(cancelFlag, () => this.core.resume(ticket, answer));
    };
    const first = this.step(cancelFlag, start);
    const step = await drive(first, handlers, resume).finally(() => {
      processes?.end();
      jobs.end();
    });
    setImmediate(() => this.step(undefined, () => this.core.tidy()));
    return step;
  }

  /** The HTTP client is large, and most sessions never need it. */
  private async loadNetwork(): Promise<Network> {
    if (this.network) return this.network;
    const { Network } = await import("./network.js");
    return new Network();
  }

  private async loadProcesses(): Promise<Processes> {
    const { Processes } = await import("./processes.js");
    return new Processes(this.folder);
  }

  /** Enters the core once. After a trap, it starts a new core and gives a step that says so. */
  private step(cancelFlag: CancelFlag | undefined, run: () => unknown): Step {
    this.host.cancelFlag = cancelFlag;
    try {
      return run() as Step;
    } catch {
      this.restart();
      return this.bindings.WasmCore.crashed() as Step;
    }
  }

  /** The sessions' grants and waiting requests go with the old instance. */
  private restart(): void {
    this.host.reset();

    this.bindings = instantiateCore(this.module);
    this.core = new this.bindings.WasmCore(this.host, {
      workers: WORKERS,
      ...this.config,
      is_restart: true,
    });
    this.core.setDocuments(this.documents, []);
  }
}

function bytesOf(request: Request): Uint8Array {
  if (request instanceof Uint8Array) return request;
  return Buffer.from(typeof request === "string" ? request : JSON.stringify(request));
}
