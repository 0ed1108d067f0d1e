/** The core on real disk. It carries calls in and steps out, has their jobs done, and outlives a trap. */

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
import { Chores } from "./chores.js";
import { type Bindings, compileCore, instantiateCore } from "./core.js";
import { type CancelFlag, NodeHost } from "./host.js";
import type { Network, ProxySettings } from "./network.js";
import { Jobs, WORKERS } from "./pool.js";

/** A step that a door has to act on. */
export type DoorStep = Exclude<Step, { step: "work" | "resolve" | "http" }>;

/** What only the engine needs to know of its surroundings. */
export type EngineConfig = Config & { proxy?: ProxySettings };

/** Is told of each job or request that a call has got through. */
type OnStep = () => void;

const CANCEL_POLL_MS = 50;

export class Engine {
  private readonly module: WebAssembly.Module;
  private bindings: Bindings;
  private core: InstanceType<Bindings["WasmCore"]>;
  private hasRestarted = false;
  private documents: Document[] = [];
  private readonly chores = new Chores((cancelFlag) => {
    if (this.core.hasChores()) void this.command('{"tool": "chores"}', {}, cancelFlag);
  });

  /** `folder` is the one that the build put the core in. */
  constructor(
    private readonly folder: string,
    private config: EngineConfig,
    private readonly host = new NodeHost(),
    private readonly network?: Network,
  ) {
    this.module = compileCore(folder);
    this.bindings = instantiateCore(this.module);
    this.core = new this.bindings.WasmCore(host, { workers: WORKERS, ...config });
  }

  configure(config: EngineConfig): void {
    this.core.configure({ workers: WORKERS, ...config, is_restart: this.hasRestarted });
    this.config = config;
  }

  /** What is wrong with the settings, the grants or a root, worded for the user. */
  problem(): string | undefined {
    return this.core.problem();
  }

  maxRequestBytes(): number {
    return this.core.maxRequestBytes();
  }

  /** All documents with unsaved typing: those that have changed since the last word, and the paths of the rest. */
  setDocuments(changed: Document[], unchanged: string[]): void {
    this.core.setDocuments(changed, unchanged);
    this.documents = [...this.documents.filter(({ path }) => unchanged.includes(path)), ...changed];
  }

  /** An agent's call: its JSON, or the value of that. */
  call(
    request: string | Uint8Array | { tool: string; args: unknown },
    caller: Caller = {},
    cancelFlag?: CancelFlag,
    onStep?: OnStep,
  ): Promise<DoorStep> {
    const bytes =
      request instanceof Uint8Array
        ? request
        : Buffer.from(typeof request === "string" ? request : JSON.stringify(request));
    return this.chores.around(() => this.run(cancelFlag, () => this.core.call(bytes, caller), onStep));
  }

  /** An agent's call that its client has sent again, with the answer to the core's question. */
  takeUp(
    request: string,
    caller: Caller,
    ticket: string,
    answer: Answer,
    cancelFlag?: CancelFlag,
    onStep?: OnStep,
  ): Promise<DoorStep> {
    return this.run(cancelFlag, () => this.core.takeUp(Buffer.from(request), caller, ticket, answer), onStep);
  }

  /** The user's own command. No agent's text may ever be sent here. */
  command(request: string, caller: Caller = {}, cancelFlag?: CancelFlag): Promise<DoorStep> {
    return this.run(cancelFlag, () => this.core.command(Buffer.from(request), caller));
  }

  /** A command where there is no editor, so that it has nothing to ask. */
  async order<C extends CommandName>(
    tool: C,
    args: CommandArgs[C],
    caller: Caller = {},
  ): Promise<{ result: CommandResult<C>; text: string[] }> {
    const step = await this.command(JSON.stringify({ tool, args }), caller);
    if (step.step !== "done") throw new Error("The core asked a question where nobody can answer.");
    return step;
  }

  resume(ticket: string, answer: Answer, cancelFlag?: CancelFlag, onStep?: OnStep): Promise<DoorStep> {
    return this.run(cancelFlag, () => this.core.resume(ticket, answer), onStep);
  }

  /** Without an editor, the user's token for GitHub is the environment's. */
  async withGithubToken(step: DoorStep, cancelFlag?: CancelFlag, onStep?: OnStep): Promise<DoorStep> {
    if (step.step !== "github_token") return step;
    return this.resume(
      step.ticket,
      { answer: "token", token: process.env.GITHUB_TOKEN || undefined },
      cancelFlag,
      onStep,
    );
  }

  /** For when no more calls will come. Those under way still finish. */
  endChores(): void {
    this.chores.end();
  }

  dispose(): void {
    this.endChores();
    this.host.reset();
  }

  private async run(cancelFlag: CancelFlag | undefined, start: () => unknown, onStep?: OnStep): Promise<DoorStep> {
    const jobs = new Jobs(this.folder, this.module, cancelFlag);
    let step = this.step(cancelFlag, start);
    while (step.step === "work" || step.step === "resolve" || step.step === "http") {
      const { ticket } = step;
      const answer = await (step.step === "work"
        ? jobs.next(step.orders, step.patience_ms)
        : this.reachOut(step, cancelFlag));
      onStep?.();
      step = this.step(cancelFlag, () => this.core.resume(ticket, answer));
    }
    jobs.end();
    setImmediate(() => this.step(undefined, () => this.core.tidy()));
    return step;
  }

  private async reachOut(
    step: Extract<Step, { step: "resolve" | "http" }>,
    cancelFlag: CancelFlag | undefined,
  ): Promise<Answer> {
    // The HTTP client is large, and most sessions never need it.
    const network = this.network ?? new (await import("./network.js")).Network(this.config.proxy);
    const abort = new AbortController();
    const deadline = Date.now() + (step.step === "http" ? step.request : step).patience_ms;
    const watch = setInterval(() => {
      if (cancelFlag && Atomics.load(cancelFlag, 0) !== 0) abort.abort("cancelled");
      else if (Date.now() > deadline) abort.abort();
    }, CANCEL_POLL_MS);
    const answer =
      step.step === "http" ? network.get(step.request, abort.signal) : network.resolve(step.url, abort.signal);
    return answer.catch((): Answer => ({ answer: "failed" })).finally(() => clearInterval(watch));
  }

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
    this.hasRestarted = true;
    this.bindings = instantiateCore(this.module);
    this.core = new this.bindings.WasmCore(this.host, { workers: WORKERS, ...this.config, is_restart: true });
    this.core.setDocuments(this.documents, []);
  }
}
