/**
 * MCP over HTTP on loopback. Each request passes the core's gate before any of its body is read.
 */

import { once } from "node:events";
import {
  createServer as createHttpServer,
  type IncomingMessage,
  type ServerResponse,
} from "node:http";
import type { AddressInfo } from "node:net";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, isLegacyRequest } from "@modelcontextprotocol/server";
import type { Engine } from "../engine/engine.js";
import type { Results, CommandArgs } from "../generated/protocol.js";
import { readPast } from "../read-past.js";
import { createServer } from "./server.js";
import { Sessions } from "./sessions.js";

const PARSE_ERROR = -32700;
const REFUSED = -32000;
/** A client that is still sending has this long to read its refusal. */
const LINGER_MS = 5000;

/** What the gate is told of a request, besides the headers that say who sent it. */
type GateFacts = Omit<CommandArgs["gate"], "host" | "origin" | "authorization">;

/** Starts the server, and gives the URL at which it listens. */
export async function serveOnHttp(
  engine: Engine,
  port: number,
  results?: Results,
): Promise<string> {
  const sessions = new Sessions((token) => createServer(engine, results, token));
  const modern = createMcpHandler(
    ({ authInfo }) => createServer(engine, results, authInfo?.clientId ?? "none"),
    { legacy: "reject" },
  );

  const serve = async (request: IncomingMessage, response: ServerResponse) => {
    const { host, origin, authorization, "mcp-session-id": session } = request.headers;
    /** Gives the gate's admission, or else sends its refusal and gives nothing. */
    const askGate = async (facts: GateFacts) => {
      const { result } = await engine.order("gate", {
        host,
        origin,
        authorization,
        session_of: sessions.tokenOf(session),
        ...facts,
      });
      if (!result.success) {
        refuse(request, response, 503, result.error);
        return undefined;
      }
      if (result.verdict === "refused") {
        refuse(request, response, result.status, result.message);
        return undefined;
      }
      return result;
    };
    const admitted = await askGate({ bytes: Number(request.headers["content-length"] ?? 0) });
    if (!admitted) return;
    const { token, max_bytes } = admitted;
    const body = await readBody(request, max_bytes);
    if (body.length > max_bytes) {
      // The gate words the refusal.
      await askGate({ bytes: body.length });
      return;
    }
    const sizeProblem = engine.sizeProblem(body);
    if (sizeProblem) return refuse(request, response, 413, sizeProblem);
    let parsedBody: unknown;
    try {
      parsedBody = request.method === "POST" ? JSON.parse(body.toString().trim()) : undefined;
    } catch {
      return refuse(request, response, 400, "The body is not JSON.", PARSE_ERROR);
    }
    if (sessions.isUnasked(session, parsedBody)) {
      await askGate({ bytes: 0, is_unasked: true });
      return;
    }
    const fetch = async (web: Request) => {
      if (await isLegacyRequest(web, parsedBody)) return sessions.fetch(web, parsedBody, token);
      const authInfo = { token: "", clientId: token, scopes: [] };
      return modern.fetch(web, { parsedBody, authInfo });
    };
    await toNodeHandler({ fetch })(request, response, parsedBody);
  };

  const server = createHttpServer((request, response) => {
    serve(request, response).catch(() => response.destroy());
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`;
}

/** Leaves a request that is too long open, so that it can still be refused. */
function readBody(request: IncomingMessage, mostBytes: number): Promise<Buffer> {
  const chunks = request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>;
  return readPast(chunks, mostBytes);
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
  setTimeout(() => {
    if (!request.complete) request.destroy();
  }, LINGER_MS).unref();
}
