/**
 * Runs inside a sandbox before its command. It listens on the given ports of the sandbox's own
 * loopback, and hands the sockets to Cordon outside, so that no relay has to stay.
 */

import { once } from "node:events";
import { createServer } from "node:net";

/** Without a host, one socket serves IPv4 and IPv6. The sandbox has no address but loopback. */
async function handOver(port: number): Promise<void> {
  const server = createServer().listen(port);
  await once(server, "listening");
  await new Promise((sent) => process.send?.(port, server, {}, sent));
}

const ports = process.argv.slice(2).map(Number);
// Only root may listen on a low port.
void Promise.allSettled(ports.map(handOver)).then(() => process.exit());
