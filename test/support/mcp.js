/** `cordon mcp` on either transport, and the official SDK's client to it. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { createInterface } from "node:readline";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { COMMAND } from "./space.js";

export const MODERN = "2026-07-28";

export function newToken(space, ...scopes) {
  const token = JSON.parse(space.cli(["token", "create", "--json"]).stdout);
  for (const scope of scopes) space.cli(["token", "grant", token.id, scope]);
  return token;
}

export async function listen(space, args = []) {
  const child = spawn(process.execPath, [COMMAND, "mcp", "--http", "--json", ...args], {
    cwd: space.root,
    env: space.env,
  });
  space.endings.push(() => child.kill());
  const server = { child, output: "" };
  for (const stream of [child.stdout, child.stderr])
    stream.on("data", (bytes) => (server.output += bytes));
  return Object.assign(server, JSON.parse((await once(createInterface(child.stdout), "line"))[0]));
}

/** `handlers` answer the server's requests, by their method. Without `url` it starts a server on stdio. */
export async function connect(space, options) {
  const { era, name = "tests", args = [], cwd = space.root, url, token, handlers = {} } = options;
  const capabilities = Object.fromEntries(
    Object.keys(handlers).map((method) => [method.split("/")[0], {}]),
  );
  const versionNegotiation = era === MODERN ? { mode: { pin: MODERN } } : undefined;
  const client = new Client({ name, version: "1" }, { capabilities, versionNegotiation });
  for (const [method, handler] of Object.entries(handlers))
    client.setRequestHandler(method, handler);
  const transport = url
    ? new StreamableHTTPClientTransport(new URL(url), {
        requestInit: { headers: { authorization: `Bearer ${token}` } },
      })
    : new StdioClientTransport({
        command: process.execPath,
        args: [COMMAND, "mcp", ...args],
        cwd,
        env: space.env,
      });
  space.endings.unshift(() => client.close());
  await client.connect(transport);
  const call = async (name, args, options) =>
    (await client.callTool({ name, arguments: args }, options)).structuredContent;
  return Object.assign(client, { call });
}

/** One request as it is written here, since `fetch` would mend its headers. */
export async function post(url, headers, ...chunks) {
  const usual = {
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
  };
  const sending = request(url, { method: "POST", agent: false, headers: { ...usual, ...headers } });
  for (const chunk of chunks.slice(0, -1)) sending.write(chunk);
  const [response] = await once(
    sending.on("error", () => undefined).end(chunks.at(-1)),
    "response",
  );
  const messages = async function* () {
    for await (const line of createInterface(response))
      if (line.includes("{")) yield JSON.parse(line.replace(/^data:/, ""));
  };
  const stream = messages();
  return {
    status: response.statusCode,
    headers: response.headers,
    next: async () => (await stream.next()).value,
  };
}
