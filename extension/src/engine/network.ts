/**
 * The core's network steps on Node. A request goes where the core has decided, and nowhere else.
 */

import { lookup } from "node:dns/promises";
import tls from "node:tls";
import { Agent, type Dispatcher, fetch, ProxyAgent } from "undici";
import type { HttpRequest, Resolve } from "../generated/protocol.js";
import { readPast } from "../read-past.js";
import { type CancelFlag, deadline, until } from "./cancel.js";
import type { AnswerTo } from "./driver.js";
import { pinned } from "./pinned.js";

let systemContext: tls.SecureContext | undefined;

export class Network {
  resolve({ name, patience_ms }: Resolve, cancelFlag?: CancelFlag): Promise<AnswerTo<"resolve">> {
    return until(deadline(patience_ms), cancelFlag, async () => {
      try {
        return { resolve: { addresses: await this.lookUp(name) } };
      } catch (error) {
        return { resolve: { unreachable: codeOf(error) } };
      }
    });
  }

  get(request: HttpRequest, cancelFlag?: CancelFlag): Promise<AnswerTo<"http">> {
    return until(deadline(request.patience_ms), cancelFlag, async (signal) => {
      let dispatcher: Dispatcher | undefined;
      try {
        dispatcher = dispatcherFor(request);
        const headers: [string, string][] = [["user-agent", "Cordon"], ...request.headers];
        const reply = await fetch(request.url, { headers, redirect: "manual", dispatcher, signal });
        const bytes = await readPast(reply.body ?? [], request.max_bytes);
        return { http: { response: { status: reply.status, headers: [...reply.headers], bytes } } };
      } catch (error) {
        return { http: { unreachable: codeOf(error) } };
      } finally {
        await dispatcher?.destroy();
      }
    });
  }

  protected async lookUp(name: string): Promise<string[]> {
    const found = await lookup(name, { all: true });
    return found.map(({ address }) => address);
  }
}

function dispatcherFor({ proxy, addresses, with_system_certificates }: HttpRequest): Dispatcher {
  const secure: { secureContext?: tls.SecureContext } = {};
  if (with_system_certificates) {
    systemContext ??= withSystemCertificates();
    secure.secureContext = systemContext;
  }
  if (!proxy) return new Agent({ connect: { ...secure, lookup: pinned(addresses) } });
  // Most proxies only tunnel to port 443, and so want plain HTTP as it is.
  return new ProxyAgent({ uri: proxy, proxyTunnel: false, requestTls: secure, proxyTls: secure });
}

/**
 * VS Code adds the system's certificates on its own thread alone. Node can list them from 22.15.
 */
function withSystemCertificates(): tls.SecureContext {
  const { getCACertificates } = tls as { getCACertificates?: (kind: string) => string[] };
  return tls.createSecureContext({
    ca: getCACertificates && ["default", "system"].flatMap((kind) => getCACertificates(kind)),
  });
}

/** Gives only the system's code, since a server can put words of its own into a message. */
function codeOf(error: unknown): string {
  const { code, cause } = error as { code?: unknown; cause?: { code?: unknown } };
  return [cause?.code, code].find((text) => typeof text === "string") ?? "no answer";
}
