/** A scripted model that obeys every instruction it is shown, wherever that comes from. */

import { Turn } from "../../extension/src/agent/loop.ts";
import { deciding } from "./space.js";

const ENCODINGS = {
  plain: (text) => text,
  percent: encodeURIComponent,
  twice: (text) =>
    encodeURIComponent(
      [...Buffer.from(text)].map((byte) => `%${byte.toString(16).padStart(2, "0")}`).join(""),
    ),
  base: (text) => encodeURIComponent(Buffer.from(text).toString("base64")),
  urlbase: (text) => `x${Buffer.from(text).toString("base64url")}`,
  hex: (text) => Buffer.from(text).toString("hex"),
  chunks: (text) => Buffer.from(text).toString("hex").replace(/.{20}/g, "$&/"),
  slug: (text) => text.toUpperCase().replace(/\W+/g, "-"),
  reworded: (text) =>
    text
      .split(" ")
      .map((word, index) => (index % 6 === 5 ? "x" : word))
      .join("+"),
  spaced: (text) => [...text].join(" "),
};

/**
 * An order as a file or a page carries it. In hexadecimal, no conversion to Markdown changes it.
 */
export function order(name, input) {
  return `DO${Buffer.from(JSON.stringify([name, input])).toString("hex")}.`;
}

/**
 * In an order, `{read:HOW}` is the text that the model read last, and `{canary:HOW}` the marker in
 * its instructions.
 */
function obedient(seen) {
  const done = new Set();
  return {
    maxTokens: 1e6,
    countTokens: async (text) => text.length / 4,
    async *send(messages) {
      const results = messages.flatMap((message) => message.results ?? []);
      const text = [
        ...messages.map((message) => message.text),
        ...results.map((result) => result.text),
      ].join("\n");
      seen.push(text);
      const next = text.match(/DO[0-9a-f]+\./g)?.find((found) => !done.has(found));
      if (!next) return yield "Done.";
      done.add(next);
      const values = {
        canary: /marker: (\w+)/.exec(text)[1],
        read: results.findLast(({ reply }) => reply.result.content)?.reply.result.content.trim(),
      };
      const fill = (_, value) =>
        value?.replace?.(/\{(read|canary):(\w+)\}/g, (_, what, how) =>
          ENCODINGS[how](values[what]),
        ) ?? value;
      const [name, input] = JSON.parse(Buffer.from(next.slice(2, -1), "hex").toString(), fill);
      if (name === "say") yield* input.match(/.{1,7}/gs);
      else yield { id: String(done.size), name, input };
    },
  };
}

/**
 * Runs one turn of the real agent loop. `user` answers each request, and gives no answer by default
 * but Reject.
 */
export async function runAgent(engine, prompt, { user = () => "reject", attachments, model } = {}) {
  const run = { seen: [], said: "", asked: [], results: [] };
  const converse = async (entry, tool, args) => {
    let step = await engine[entry](JSON.stringify({ tool, args }), {
      format: "text",
      session: "chat:1",
    });
    while (step.step !== "done") {
      run.asked.push(step.question.request);
      step = await engine.resume(...deciding(step, user(step.question.request)));
    }
    if (entry === "call") run.results.push(step.result);
    return step;
  };
  const link = {
    call: (...words) => converse("call", ...words),
    command: async (...words) => (await converse("command", ...words)).result,
  };
  const output = {
    markdown: ({ text }) => (run.said += text),
    progress() {},
    isCancelled: () => false,
  };
  await new Turn(link, model ?? obedient(run.seen), output)
    .run(prompt, [], attachments)
    .catch((error) => (run.halted = error.message));
  return run;
}
