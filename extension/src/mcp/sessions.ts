/**
 * The HTTP sessions of clients that speak a 2025 revision, in which a server can only ask a
 * question within one.
 */

import { randomUUID } from "node:crypto";
import {
  type Server,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";

/** A token keeps this many sessions. Few clients end theirs, so the least recently used goes. */
const MOST_SESSIONS = 200;

const SESSION_ENDED = { code: -32001, message: "This session has ended. Send initialize again." };

type Header = string | string[] | undefined;

class Session extends WebStandardStreamableHTTPServerTransport {
  /** The server's own requests that have no response yet. */
  readonly asked = new Set<unknown>();

  constructor(readonly token: string) {
    super({ sessionIdGenerator: randomUUID });
  }

  override send(
    ...[message, options]: Parameters<WebStandardStreamableHTTPServerTransport["send"]>
  ): Promise<void> {
    if ("method" in message && "id" in message) this.asked.add(message.id);
    return super.send(message, options);
  }
}

export class Sessions {
  private readonly open = new Map<string, Session>();

  constructor(private readonly createServer: (token: string) => Server) {}

  tokenOf(id: Header): string | undefined {
    return this.open.get(String(id))?.token;
  }

  /**
   * Whether a body responds to a request that the server has not made, or has had its response to.
   */
  isUnasked(id: Header, body: unknown): boolean {
    const messages = [body].flat().map((message) => Object(message) as object);
    const asked = this.open.get(String(id))?.asked;
    for (const message of messages) {
      if (!("result" in message && "id" in message)) continue;
      const wasAsked = asked?.delete(message.id);
      if (!wasAsked) return true;
    }
    return false;
  }

  /** The gate has checked that a session which the request names is this token's. */
  async fetch(request: Request, parsedBody: unknown, token: string): Promise<Response> {
    const id = request.headers.get("mcp-session-id");
    const session = id === null ? new Session(token) : this.open.get(id);
    if (!session) return Response.json({ jsonrpc: "2.0", error: SESSION_ENDED }, { status: 404 });
    if (id === null) await this.createServer(token).connect(session);
    const response = await session.handleRequest(request, { parsedBody });
    if (session.sessionId === undefined) return response;
    const hasEnded = request.method === "DELETE" && response.ok;
    // Deleting it first moves it to the map's end, where the most recently used are.
    this.open.delete(session.sessionId);
    if (!hasEnded) this.open.set(session.sessionId, session);
    this.closeOldest(token);
    return response;
  }

  private closeOldest(token: string): void {
    const sessions = [...this.open].filter(([, session]) => session.token === token);
    for (const [id, session] of sessions.slice(0, -MOST_SESSIONS)) {
      this.open.delete(id);
      void session.close();
    }
  }
}
