/** `cordon mcp`. The SDK is large, so no other command loads it. */

import type { Results } from "../generated/protocol.js";
import { type Options, refuseOperands, startEngine, UsageError } from "./options.js";

const RESULTS: Results[] = ["text", "both"];

export async function mcp(options: Options): Promise<number> {
  refuseOperands(options, options.http ? 1 : 0);
  const [port = "0"] = options.operands;
  if (!/^\d+$/.test(port) || Number(port) > 65535)
    throw new UsageError(`--http takes a port, not "${port}".`);
  const results = RESULTS.find((name) => name === options.results);
  if (options.results !== undefined && !results)
    throw new UsageError(`--results is text or both, not "${options.results}".`);
  const engine = startEngine(options);
  if (!options.http) {
    const { serveOnStdio } = await import("../mcp/stdio.js");
    serveOnStdio(engine, results);
    return 0;
  }
  try {
    const { serveOnHttp } = await import("../mcp/http.js");
    const url = await serveOnHttp(engine, Number(port), results);
    process.stdout.write(
      options.json ? `${JSON.stringify({ url })}\n` : `Cordon serves MCP at ${url}\n`,
    );
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    process.stderr.write(
      `cordon: Cannot listen on port ${port} (${code}). Name another, or none for a free one.\n`,
    );
    return 1;
  }
  const { result } = await engine.order("token_list", {});
  if (result.success && !result.tokens.some(({ state }) => state === "active"))
    process.stderr.write('Each request needs a token. Make one with "cordon token create".\n');
  return 0;
}
