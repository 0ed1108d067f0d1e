/**
 * Runs inside a sandbox before its command. It listens on the given ports of the sandbox's own
 * loopback, and hands the sockets to Cordon outside, so that no relay has to stay.
 */

import { once } from "node:events";
import { createServer } from "node:net";

async function handOver(host: string, port: number): Promise<void> {
  const server = createServer().listen(port, host);
  await once(server, "listening");
  await new Promise((sent) => process.send?.(port, server, {}, sent));
}

const ports = process.argv.slice(2).map(Number);
const handed = ports.flatMap((port) => [handOver("127.0.0.1", port), handOver("::1", port)]);
// A machine may have no IPv6.
void Promise.allSettled(handed).then(() => process.exit());
