/** A scripted model on loopback, which speaks each agent's protocol. */

import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const DONE = "Done.";
const USAGE = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };

/** By a part of its path: the tools that a request offers, and the events of an answer. */
const PROTOCOLS = {
  "/messages": {
    tools: ({ tools = [] }) =>
      tools.map(({ name, input_schema }) => ({ name, schema: input_schema })),
    events(call, id) {
      const block = call
        ? { type: "tool_use", id, name: call.name, input: {} }
        : { type: "text", text: "" };
      const delta = call
        ? { type: "input_json_delta", partial_json: JSON.stringify(call.input) }
        : { type: "text_delta", text: DONE };
      const message = {
        id,
        type: "message",
        role: "assistant",
        model: "scripted",
        content: [],
        usage: USAGE,
      };
      return [
        { type: "message_start", message },
        { type: "content_block_start", index: 0, content_block: block },
        { type: "content_block_delta", index: 0, delta },
        { type: "content_block_stop", index: 0 },
        {
          type: "message_delta",
          delta: { stop_reason: call ? "tool_use" : "end_turn" },
          usage: USAGE,
        },
        { type: "message_stop" },
      ];
    },
  },
  enerateContent: {
    tools: ({ tools = [] }) =>
      tools
        .flatMap(({ functionDeclarations = [] }) => functionDeclarations)
        .map(({ name, parameters, parametersJsonSchema }) => ({
          name,
          schema: parametersJsonSchema ?? parameters,
        })),
    events(call) {
      const part = call ? { functionCall: { name: call.name, args: call.input } } : { text: DONE };
      return [
        { candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] },
      ];
    },
  },
  "/chat/completions": {
    tools: ({ tools = [] }) =>
      tools.map((tool) => ({
        name: (tool.function ?? tool.custom).name,
        schema: tool.function?.parameters,
      })),
    events(call, id) {
      const asFunction = call && { name: call.name, arguments: JSON.stringify(call.input) };
      const delta = call
        ? { tool_calls: [{ index: 0, id, type: "function", function: asFunction }] }
        : { content: DONE };
      const chunk = (choice) => ({
        id,
        object: "chat.completion.chunk",
        model: "scripted",
        choices: [{ index: 0, ...choice }],
      });
      return [
        chunk({ delta: { role: "assistant", ...delta } }),
        chunk({ delta: {}, finish_reason: call ? "tool_calls" : "stop" }),
        "[DONE]",
      ];
    },
  },
  "/responses": {
    tools: ({ tools = [] }) =>
      tools
        .flatMap((tool) => tool.tools?.map((inner) => ({ ...inner, namespace: tool.name })) ?? tool)
        .filter(({ name }) => name)
        .map(({ name, namespace, parameters }) => ({ name, namespace, schema: parameters })),
    events(call, call_id) {
      const { name, namespace, input } = call ?? {};
      let item = {
        type: "message",
        role: "assistant",
        content: [{ type: "output_text", text: DONE }],
      };
      if (typeof input === "string") item = { type: "custom_tool_call", call_id, name, input };
      else if (call)
        item = {
          type: "function_call",
          call_id,
          name,
          namespace,
          arguments: JSON.stringify(input),
        };
      return [
        { type: "response.created", response: { id: call_id } },
        { type: "response.output_item.done", item },
        { type: "response.completed", response: { id: call_id, usage: USAGE } },
      ];
    },
  },
};

/**
 * `next` is given the tools of each request that offers any, and gives the call to make, or nothing
 * to end. `requests` has the body of every request, and `turns` of those with tools.
 */
export async function serveModel(next) {
  const model = { requests: [], turns: [], offered: [] };
  const server = createServer(async (request, response) => {
    const body = await text(request);
    model.requests.push(body);
    const protocol = Object.entries(PROTOCOLS).find(([part]) => request.url.includes(part))?.[1];
    if (!protocol || /count_?tokens/i.test(request.url))
      return asJson(response, { input_tokens: 1, totalTokens: 1 });

    const tools = protocol.tools(JSON.parse(body));
    if (tools.length > 0) model.turns.push(body);
    if (model.offered.length === 0) model.offered = tools;
    const events = protocol.events(
      tools.length > 0 ? next(tools) : undefined,
      `call_${model.requests.length}`,
    );
    if (request.url.includes(":generateContent")) return asJson(response, events[0]);
    response
      .writeHead(200, { "content-type": "text/event-stream" })
      .end(events.map(asEvent).join(""));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const close = () => server.close().closeAllConnections();
  return Object.assign(model, { url: `http://127.0.0.1:${server.address().port}`, close });
}

function asJson(response, value) {
  response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(value));
}

function asEvent(event) {
  const name = event.type ? `event: ${event.type}\n` : "";
  return `${name}data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`;
}
