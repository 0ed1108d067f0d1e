/** The core's network steps on Node. The core has decided where a request may go, and it goes nowhere else. */

import { lookup } from "node:dns/promises";
import { isIP, type LookupFunction } from "node:net";
import tls from "node:tls";
import { getProxyForUrl } from "proxy-from-env";
import { Agent, fetch, ProxyAgent } from "undici";
import type { Answer, HttpRequest } from "../generated/protocol.js";

/** The editor's settings, which outrank the environment's. */
export interface ProxySettings {
  url?: string;
  /** Hosts that are reached directly, with the names under them. */
  except?: string[];
}

export class Network {
  constructor(private readonly proxy: ProxySettings = {}) {}

  async resolve(url: string, signal: AbortSignal): Promise<Answer> {
    try {
      const aborted = new Promise<never>((_, reject) =>
        signal.addEventListener("abort", () => reject(signal.reason as Error)),
      );
      return { answer: "resolved", addresses: await Promise.race([this.lookUp(new URL(url).hostname), aborted]) };
    } catch (error) {
      // Behind a proxy, outside names often do not resolve at all.
      return this.proxyFor(url) && !signal.aborted ? { answer: "resolved", addresses: [] } : failure(error, signal);
    }
  }

  async get({ url, addresses, headers, max_bytes }: HttpRequest, signal: AbortSignal): Promise<Answer> {
    const proxy = this.proxyFor(url);
    const secure = { secureContext: (trusted ??= withSystemCertificates()) };
    // Most proxies only tunnel to port 443, and so want plain HTTP as it is.
    const dispatcher = proxy
      ? new ProxyAgent({ uri: proxy, proxyTunnel: false, requestTls: secure, proxyTls: secure })
      : new Agent({ connect: { ...secure, lookup: pinned(addresses) } });
    try {
      const response = await fetch(url, {
        headers: [["user-agent", "Cordon"], ...headers],
        redirect: "manual",
        dispatcher,
        signal,
      });
      const chunks: Uint8Array[] = [];
      let length = 0;
      for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
        chunks.push(chunk);
        if ((length += chunk.length) > max_bytes) break;
      }
      return {
        answer: "responded",
        response: { status: response.status, headers: [...response.headers], bytes: Buffer.concat(chunks) },
      };
    } catch (error) {
      return failure(error, signal);
    } finally {
      await dispatcher.destroy();
    }
  }

  protected async lookUp(name: string): Promise<string[]> {
    return (await lookup(name, { all: true })).map(({ address }) => address);
  }

  private proxyFor(url: string): string {
    const { hostname, host } = new URL(url);
    const except = this.proxy.except?.length
      ? this.proxy.except
      : (process.env.no_proxy || process.env.NO_PROXY)?.split(",");
    const isExcepted = except
      ?.map((name) =>
        name
          .trim()
          .toLowerCase()
          .replace(/^\*?\./, ""),
      )
      .some((name) => name === "*" || [hostname, host].some((own) => `.${own}`.endsWith(`.${name}`)));
    // A proxy's loopback is not this machine's.
    return isExcepted || /^(localhost|127\.[\d.]+|\[::1\])$/.test(hostname)
      ? ""
      : this.proxy.url || getProxyForUrl(url);
  }
}

let trusted: tls.SecureContext | undefined;

/** VS Code adds the system's certificates on its own thread alone. Node can list them from 22.15. */
function withSystemCertificates(): tls.SecureContext {
  const { getCACertificates } = tls as { getCACertificates?: (kind: string) => string[] };
  return tls.createSecureContext({
    ca: getCACertificates && ["default", "system"].flatMap((kind) => getCACertificates(kind)),
  });
}

/** A second look-up could give another address than the one that was checked. */
function pinned(addresses: string[]): LookupFunction {
  const all = addresses.map((address) => ({ address, family: isIP(address) }));
  return (_name, options, give) => (options.all ? give(null, all) : give(null, all[0]?.address ?? "", all[0]?.family));
}

/** Only the system's code: a server can put words of its own into a message. */
function failure(error: unknown, signal: AbortSignal): Answer {
  if (signal.aborted) return { answer: signal.reason === "cancelled" ? "cancelled" : "late" };
  const { code, cause } = error as { code?: unknown; cause?: { code?: unknown } };
  return { answer: "unreachable", code: [cause?.code, code].find((text) => typeof text === "string") ?? "no answer" };
}
