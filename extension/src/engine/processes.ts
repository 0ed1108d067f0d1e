/** The core's process steps on Node, for one call. `rust-core/src/sandbox/process.rs` has each. */

import { once } from "node:events";
import { type AddressInfo, createServer, type Server } from "node:net";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Follow, Launch, Listen } from "../generated/protocol.js";
import type { AnswerTo } from "./driver.js";
import { execute } from "./execute.js";
import { Gateway } from "./gateway.js";
import { Program } from "./program.js";

export class Processes {
  readonly execute = execute;
  private program: Program | undefined;
  private servers: Server[] = [];
  private decoyVisits = 0;
  private wake: (() => void) | undefined;
  private readonly gateway = new Gateway(() => this.wake?.());

  /** `folder` is the one that the build put the scripts in. */
  constructor(private readonly folder: string) {}

  describe(): AnswerTo<"describe"> {
    const environment = { ...process.env } as Record<string, string>;
    const listener = join(this.folder, "listener.js");
    return { describe: { environment, home: homedir(), node: process.execPath, listener } };
  }

  async listen(purpose: Listen): Promise<AnswerTo<"listen">> {
    const server = createServer((socket) => {
      if (purpose === "proxy") return this.gateway.accept(socket);
      this.decoyVisits++;
      socket.destroy();
    });
    this.servers.push(server);
    try {
      await once(server.listen(0, "127.0.0.1"), "listening");
    } catch {
      return "failed";
    }
    return { listen: { port: (server.address() as AddressInfo).port } };
  }

  async launch(launch: Launch): Promise<AnswerTo<"launch">> {
    const serve = (port: unknown, server: Server) => {
      const url = launch.forwards.find((forward) => forward.port === port)?.url;
      server.on("connection", (socket) => this.gateway.accept(socket, url));
      this.servers.push(server.on("error", () => undefined));
    };
    try {
      this.program = new Program(launch, () => this.wake?.(), serve);
      await once(this.program.child, "spawn");
    } catch {
      return "failed";
    }
    return { launch: {} };
  }

  async follow({ stop, clearances, patience_ms }: Follow): Promise<AnswerTo<"follow">> {
    const { program, gateway } = this;
    if (!program) return "failed";
    if (stop) program.stop();
    else program.letGo();
    for (const clearance of clearances) gateway.decide(clearance);
    if (!program.hasNews && gateway.wanted.length === 0) await this.news(patience_ms);

    const exit_code = program.exitCode;
    const followed = { bytes: program.take(), wanted: gateway.wanted.splice(0) };
    if (exit_code === undefined) return { follow: followed };
    const ending = { exit_code, has_begun: program.hasBegun, decoy_visits: this.decoyVisits };
    this.end();
    return { follow: { ...followed, ending } };
  }

  end(): void {
    this.program?.dispose();
    this.gateway.close();
    for (const server of this.servers.splice(0)) server.close();
  }

  private async news(patienceMs: number): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((wake) => {
      this.wake = wake;
      timer = setTimeout(wake, patienceMs);
    });
    clearTimeout(timer);
  }
}
