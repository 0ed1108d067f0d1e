/**
 * One turn of Cordon's own agent: the model and the tools take turns until the model has no more
 * calls.
 */

import type {
  CommandArgs,
  CommandName,
  CommandResult,
  MarkdownPart,
  OfferedTool,
  Picture,
  Reply,
} from "../generated/protocol.js";

const MOST_ROUNDS = 100;
/** A request fills at most this share of the model's window, since its size is only estimated. */
const USABLE_SHARE = 0.9;
/** A result up to this long is kept, since dropping it would save little. */
const SHORT_RESULT_CHARS = 400;
const TOO_LARGE = "[This result is too large for you. Ask for less, such as fewer lines.]";
/** This stands in for an earlier result that no longer fits. */
const DROPPED = "[This result was dropped to save room. Make the call again if you need it.]";

interface ToolCall {
  id: string;
  name: string;
  input: object;
}

/** The arguments with which `read` reads a file, or a pasted image in base64. */
export type Attachment =
  { file_path: string; start_line?: number; line_count?: number } | { data: string };

export type Message =
  | { role: "user"; text: string; images?: Picture[] }
  | { role: "assistant"; text: string; calls: ToolCall[] }
  | { role: "results"; results: { id: string; text: string; reply?: Reply }[] };

type ModelAnswer = Extract<Message, { role: "assistant" }>;

export interface Model {
  maxTokens: number;
  countTokens(text: string): PromiseLike<number>;
  send(messages: Message[], tools: OfferedTool[]): AsyncIterable<string | ToolCall>;
}

/** The core, for one session. */
export interface Link {
  call(tool: string, args: unknown): Promise<Reply>;
  command<C extends CommandName>(name: C, args: CommandArgs[C]): Promise<CommandResult<C>>;
}

export interface Output {
  /** Prose and a block of code must never be parsed as one text. */
  markdown(part: MarkdownPart): void;
  progress(call: ToolCall): void;
  isCancelled(): boolean;
}

/** Ends a turn with words for the user. */
export class Halt extends Error {}

export class Turn {
  /** The results of the changes that it made, which it keeps even if it is halted. */
  readonly changes: Reply["result"][] = [];
  /** All that the model has written. */
  private written = "";
  /** How many characters of `written` the core has screened. */
  private screened = 0;
  /** How many characters of each screened part the user has been shown. */
  private readonly shown: number[] = [];
  private readonly sizes = new WeakMap<Message, number>();

  constructor(
    private readonly link: Link,
    private readonly model: Model,
    private readonly output: Output,
  ) {}

  /** Attached files are read through the tools, so the rules bind them too. */
  async run(prompt: string, history: Message[], attachments: Attachment[] = []): Promise<void> {
    const instructions = await this.command("prompt", { text: prompt });
    const system: Message = { role: "user", text: instructions.text };
    const { tools } = await this.command("tools", {});
    const own = [await this.userMessage(prompt, attachments)];
    const usableTokens = USABLE_SHARE * this.model.maxTokens;
    const toolTokens = await this.model.countTokens(JSON.stringify(tools));
    const systemTokens = await this.sizeOf(system);
    const room = usableTokens - toolTokens - systemTokens;
    for (let round = 0; !this.output.isCancelled(); round++) {
      if (round === MOST_ROUNDS)
        throw new Halt(`Stopped after ${MOST_ROUNDS} rounds of calls. Say "go on" to continue.`);
      const messages = await this.fit(history, own, room);
      const answer = await this.askModel([system, ...messages], tools);
      const hasCalls = answer.calls.length > 0;
      await this.say(answer.text === "" ? "" : "\n\n", hasCalls);
      if (!hasCalls) return;
      const results = await this.callAll(answer.calls);
      own.push(answer, { role: "results", results });
    }
  }

  /** Shows text that a model wrote, as far as the core lets it through. */
  async say(text: string, is_partial = false): Promise<void> {
    this.written += text;
    this.screened = this.written.length;
    const written = this.written.toWellFormed();
    const { parts } = await this.command("screen", { text: written, is_partial });
    parts.forEach(({ text, is_code }, index) => {
      const shown = this.shown[index] ?? 0;
      if (text.length > shown) this.output.markdown({ text: text.slice(shown), is_code });
      this.shown[index] = Math.max(shown, text.length);
    });
  }

  private async userMessage(prompt: string, attachments: Attachment[]): Promise<Message> {
    const attached = await Promise.all(attachments.map((args) => this.readAttachment(args)));
    const text = [...attached.map(({ text }) => text), prompt].join("\n");
    const images = attached.flatMap(({ images }) => images);
    return { role: "user", text, images };
  }

  /** Gives the model's whole answer, and shows its text as it comes. */
  private async askModel(messages: Message[], tools: OfferedTool[]): Promise<ModelAnswer> {
    const answer: ModelAnswer = { role: "assistant", text: "", calls: [] };
    for await (const part of this.model.send(messages, tools)) {
      if (typeof part === "string") {
        answer.text += part;
        await this.write(part);
      } else {
        answer.calls.push(part);
      }
    }
    return answer;
  }

  private async write(part: string): Promise<void> {
    // Screening looks at the whole answer, so a long one is screened in longer strides.
    const stride = 40 + this.written.length / 100;
    const unscreened = this.written.length + part.length - this.screened;
    if (unscreened > stride) await this.say(part, true);
    else this.written += part;
  }

  /** Makes the calls in order, since a later call may build on an earlier one. */
  private async callAll(calls: ToolCall[]) {
    const results = [];
    for (const call of calls) {
      if (this.output.isCancelled()) break;
      this.output.progress(call);
      const reply = await this.link.call(call.name, call.input);
      if (!reply.result.success && reply.result.code === "canary_leak")
        throw new Halt(reply.result.error);
      if ("change_id" in reply.result) this.changes.push(reply.result);
      results.push({ id: call.id, text: reply.text.join(""), reply });
    }
    return results;
  }

  private async readAttachment(
    attachment: Attachment,
  ): Promise<{ text: string; images: Picture[] }> {
    if ("data" in attachment)
      return {
        text: "The user attached an image.",
        images: [await this.command("fit_image", attachment)],
      };
    let reply = await this.link.call("read", attachment);
    if (!reply.result.success && reply.result.code === "is_directory")
      reply = await this.link.call("ls", { path: attachment.file_path });
    return { text: `The user attached this:\n${reply.text.join("")}`, images: reply.images ?? [] };
  }

  /** Drops earlier turns first, then this turn's oldest results, and last cuts the newest. */
  private async fit(history: Message[], own: Message[], room: number): Promise<Message[]> {
    const isTooLarge = async () => {
      const sizes = await Promise.all([...history, ...own].map((message) => this.sizeOf(message)));
      const total = sizes.reduce((sum, size) => sum + size, 0);
      return total > room;
    };
    // What is left of the history has to start with a message of the user's.
    while (history.length > 0 && ((await isTooLarge()) || history[0]?.role !== "user"))
      history.shift();
    for (const [index, message] of own.entries()) {
      if (message.role !== "results" || !(await isTooLarge())) continue;
      const isNewest = index === own.length - 1;
      const text = isNewest ? TOO_LARGE : DROPPED;
      const results = message.results.map((result) =>
        result.text.length > SHORT_RESULT_CHARS ? { id: result.id, text } : result,
      );
      own[index] = { role: "results", results };
    }
    if (await isTooLarge())
      throw new Halt("This request no longer fits the model. Attach less, or start a new chat.");
    return [...history, ...own];
  }

  private async sizeOf(message: Message): Promise<number> {
    const text = () =>
      JSON.stringify(message, (key, value: unknown) =>
        ["reply", "images"].includes(key) ? undefined : value,
      );
    const size = this.sizes.get(message) ?? (await this.model.countTokens(text()));
    this.sizes.set(message, size);
    return size;
  }

  private async command<C extends CommandName>(name: C, args: CommandArgs[C]) {
    const result = await this.link.command(name, args);
    if (!result.success) throw new Halt(result.error);
    return result;
  }
}
