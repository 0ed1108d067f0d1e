/** MCP over HTTP on loopback. Each request passes the core's gate before any of its body is read. */

import { once } from "node:events";
import { createServer as createHttpServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, isLegacyRequest } from "@modelcontextprotocol/server";
import type { Engine } from "../engine/engine.js";
import type { CommandArgs } from "../generated/protocol.js";
import { createServer } from "./server.js";
import { Sessions } from "./sessions.js";

const [PARSE_ERROR, REFUSED] = [-32700, -32000];
/** A client that is still sending has this long to read its refusal. */
const LINGER_MS = 5000;

/** Gives the URL. */
export async function serveOnHttp(engine: Engine, port: number): Promise<string> {
  const sessions = new Sessions((token) => createServer(engine, token));
  const modern = createMcpHandler(({ authInfo }) => createServer(engine, authInfo?.clientId ?? "none"), {
    legacy: "reject",
  });

  const serve = async (request: IncomingMessage, response: ServerResponse) => {
    const { host, origin, authorization, "mcp-session-id": session } = request.headers;
    const pass = async (facts: Omit<CommandArgs["gate"], "host" | "origin" | "authorization">) => {
      const { result } = await engine.order("gate", {
        host,
        origin,
        authorization,
        session_of: sessions.tokenOf(session),
        ...facts,
      });
      if (!result.success) refuse(request, response, 503, result.error);
      else if (result.verdict === "refused") refuse(request, response, result.status, result.message);
      else return result;
    };
    const admitted = await pass({ bytes: Number(request.headers["content-length"] ?? 0) });
    if (!admitted) return;
    const { token, max_bytes } = admitted;
    const body = await read(request, max_bytes);
    if (body.length > max_bytes) return void (await pass({ bytes: body.length }));
    let parsedBody: unknown;
    try {
      parsedBody = request.method === "POST" ? JSON.parse(body.toString().trim()) : undefined;
    } catch {
      return refuse(request, response, 400, "The body is not JSON.", PARSE_ERROR);
    }
    if (sessions.isUnasked(session, parsedBody)) return void (await pass({ bytes: 0, is_unasked: true }));
    const fetch = async (web: Request) =>
      (await isLegacyRequest(web, parsedBody))
        ? sessions.fetch(web, parsedBody, token)
        : modern.fetch(web, { parsedBody, authInfo: { token: "", clientId: token, scopes: [] } });
    await toNodeHandler({ fetch })(request, response, parsedBody);
  };

  const server = createHttpServer((request, response) => void serve(request, response).catch(() => response.destroy()));
  await once(server.listen(port, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`;
}

/** Stops as soon as it has more than `mostBytes`. */
async function read(request: IncomingMessage, mostBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    if ((length += chunk.length) > mostBytes) break;
  }
  return Buffer.concat(chunks);
}

function refuse(
  request: IncomingMessage,
  response: ServerResponse,
  status: number,
  message: string,
  code = REFUSED,
): void {
  response.writeHead(status, {
    "content-type": "application/json",
    ...(status === 401 && { "www-authenticate": "Bearer" }),
  });
  response.end(JSON.stringify({ jsonrpc: "2.0", error: { code, message } }));
  request.resume();
  setTimeout(() => request.complete || request.destroy(), LINGER_MS).unref();
}
