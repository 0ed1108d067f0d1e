/**
 * Carries a command's connections out of its sandbox: as an HTTP proxy, and as plain TCP for a
 * forwarded port. Each goes where the core has decided, or nowhere.
 */

import { once } from "node:events";
import http, { type IncomingMessage, type ServerResponse } from "node:http";
import { connect, type Socket } from "node:net";
import { unescape } from "node:querystring";
import { type Duplex, pipeline } from "node:stream";
import type { Route, Clearance } from "../generated/protocol.js";
import { pinned } from "./pinned.js";

/** A command may ask for this many origins. A connection to any further one is refused. */
const MOST_ORIGINS = 1_000;
const REFUSED = { status: 403, text: "Cordon's sandbox does not let this connection through.\n" };
const UNREACHABLE = { status: 502, text: "Cordon cannot reach this host.\n" };

type ConnectEvent = [answer: IncomingMessage, socket: Socket, head: Buffer];

export class Gateway {
  /** The origins that the core has not been asked about. */
  readonly wanted: string[] = [];
  private readonly routes = new Map<string, Promise<Route | undefined>>();
  private readonly undecided = new Map<string, (route?: Route) => void>();
  private readonly sockets = new Set<Duplex>();
  private readonly proxy = http
    .createServer({ requestTimeout: 0 })
    .on("request", (request, response) => void this.relay(request, response))
    .on("connect", (request, socket, head) => void this.tunnel(request, socket, head));

  constructor(private readonly onWanted: () => void) {}

  /** Without `url`, the client says where it wants to go. */
  accept(socket: Socket, url?: string): void {
    socket.allowHalfOpen = true;
    this.keep(socket);
    if (url === undefined) this.proxy.emit("connection", socket);
    else void this.forward(socket, new URL(url));
  }

  decide({ url, route }: Clearance): void {
    this.undecided.get(url)?.(route);
  }

  close(): void {
    for (const socket of this.sockets) socket.destroy();
  }

  private async forward(client: Socket, url: URL): Promise<void> {
    const route = await this.routeTo(url);
    const server = route && (await this.open(url, route).catch(() => undefined));
    if (server) join(client, server);
    else client.destroy();
  }

  private async tunnel(request: IncomingMessage, client: Duplex, head: Buffer): Promise<void> {
    const url = parse(`https://${request.url}`);
    const route = url && (await this.routeTo(url));
    const server = route && (await this.open(url, route).catch(() => undefined));
    if (!server) {
      const { status, text } = route ? UNREACHABLE : REFUSED;
      client.end(`HTTP/1.1 ${status} ${http.STATUS_CODES[status]}\r\n\r\n${text}`);
      return;
    }
    client.write("HTTP/1.1 200 Connection Established\r\n\r\n");
    server.write(head);
    join(client, server);
  }

  private async relay(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const fail = ({ status, text }: typeof REFUSED) => {
      if (response.headersSent) response.destroy();
      else response.writeHead(status).end(text);
    };
    const url = parse(request.url ?? "");
    const route = url?.protocol === "http:" ? await this.routeTo(url) : undefined;
    if (!url || !route) return fail(REFUSED);

    // Another name in the header would reach another site at the same address.
    const headers = { ...request.headers, host: url.host, connection: "close" };
    const { method } = request;
    const onward = route.proxy
      ? await askProxy(route.proxy, { method, headers, path: url.href })
      : http.request(url, { method, headers, createConnection: () => dial(url, route) });
    onward.on("socket", (socket) => this.keep(socket)).on("error", () => fail(UNREACHABLE));
    onward.on("response", (answer) => {
      response.writeHead(answer.statusCode ?? UNREACHABLE.status, answer.rawHeaders);
      pipeline(answer, response, () => undefined);
    });
    request.pipe(onward);
  }

  /** Gives the core's decision on an origin, for which it is asked only once. */
  private routeTo({ origin }: URL): Promise<Route | undefined> | undefined {
    if (!this.routes.has(origin) && this.routes.size < MOST_ORIGINS) {
      this.routes.set(origin, new Promise((decide) => this.undecided.set(origin, decide)));
      this.wanted.push(origin);
      this.onWanted();
    }
    return this.routes.get(origin);
  }

  private async open(url: URL, route: Route): Promise<Duplex> {
    if (!route.proxy) {
      const socket = this.keep(dial(url, route));
      await once(socket, "connect");
      return socket;
    }
    const path = `${url.hostname}:${portOf(url)}`;
    const request = await askProxy(route.proxy, {
      method: "CONNECT",
      path,
      headers: { host: path },
    });
    request.on("socket", (socket) => this.keep(socket)).end();
    const [answer, socket, head] = (await once(request, "connect")) as ConnectEvent;
    if (answer.statusCode !== 200) throw new Error("The proxy refused.");
    socket.unshift(head);
    return socket;
  }

  private keep<S extends Duplex>(socket: S): S {
    this.sockets.add(socket);
    return socket.on("error", () => undefined).on("close", () => this.sockets.delete(socket));
  }
}

function parse(text: string): URL | undefined {
  return URL.canParse(text) ? new URL(text) : undefined;
}

function portOf({ port, protocol }: URL): number {
  return Number(port || (protocol === "https:" ? 443 : 80));
}

/**
 * Connects to the addresses that the core has checked. The host is a stand-in, since Node would
 * connect to an address in the URL without a look-up.
 */
function dial(url: URL, { addresses }: Route): Socket {
  const lookup = pinned(addresses);
  return connect({ host: "pinned.invalid", port: portOf(url), lookup, allowHalfOpen: true });
}

/** Starts a request to the user's own proxy, whose password the command never sees. */
async function askProxy(proxy: string, options: http.RequestOptions): Promise<http.ClientRequest> {
  const { protocol, host, username, password } = parse(proxy) ?? new URL("http://proxy.invalid");
  const isSecure = protocol === "https:";
  const client = isSecure ? await import("node:https") : http;
  const origin = isSecure ? `https://${host}` : `http://${host}`;
  const request = client.request(origin, { ...options, agent: false });
  const login = Buffer.from(unescape(`${username}:${password}`)).toString("base64");
  if (username) request.setHeader("proxy-authorization", `Basic ${login}`);
  return request;
}

function join(client: Duplex, server: Duplex): void {
  pipeline(client, server, () => undefined);
  pipeline(server, client, () => undefined);
}
