/** What Cordon costs VS Code's extension host, which all extensions share. */

import assert from "node:assert/strict";
import type { CordonApi } from "../extension/src/api.js";
import type { ToolName } from "../extension/src/generated/protocol.js";
import { pack } from "../scripts/build.js";
import { eventually, type VsCode, Workbench } from "../scripts/editor/workbench.js";
import { source } from "./files.js";
import { median, report } from "./measure.js";

const ROUNDS = 5;
const SETTINGS = {
  "security.workspace.trust.enabled": false,
  "cordon.grants": ["write"],
  "cordon.limits.dailyTokens": 0,
};

export async function benchEditor(): Promise<void> {
  await quietly(pack);
  const activations: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const time = await inNewWindow((bench) => eventually(() => bench.run(activationTime)));
    activations.push(time);
  }
  report("Activation, as VS Code times it", median(activations), "ms");
  await inNewWindow(benchStalls);
}

async function inNewWindow<T>(act: (bench: Workbench) => Promise<T>): Promise<T> {
  const bench = new Workbench();
  try {
    await quietly(() => bench.open(SETTINGS));
    await bench.call("ls");
    return await act(bench);
  } finally {
    await bench.close();
  }
}

/** Silences `act`, since the packager lists its files on the stream that the table goes to. */
function quietly(act: () => Promise<void>): Promise<void> {
  const log = console.log;
  console.log = () => undefined;
  return act().finally(() => (console.log = log));
}

async function benchStalls(bench: Workbench): Promise<void> {
  await bench.showPanel();
  const large = source(6_500_000);
  bench.put("large.txt", `REVISION 0\n${large}`);
  const pngSignature = Buffer.from("89504e470d0a1a0a", "hex");
  bench.put("large.png", Buffer.concat([pngSignature, Buffer.alloc(6_500_000)]));
  for (let index = 0; index < 2000; index++)
    bench.put(`many/${index % 40}/${index}.c`, large.slice(0, 20_000));
  const calls: { tool: ToolName; argsIn: (round: number) => object }[] = [
    { tool: "read", argsIn: () => ({ file_path: "large.txt" }) },
    { tool: "read", argsIn: () => ({ file_path: "large.png" }) },
    {
      tool: "edit",
      argsIn: (round) => ({
        file_path: "large.txt",
        old_string: `REVISION ${round}`,
        new_string: `REVISION ${round + 1}`,
      }),
    },
    { tool: "write", argsIn: (round) => ({ file_path: `new-${round}.txt`, content: large }) },
    { tool: "glob", argsIn: () => ({ pattern: "*", max_results: 1e9 }) },
    { tool: "grep", argsIn: () => ({ pattern: "handle_1", max_matches: 1e9 }) },
    { tool: "outline", argsIn: () => ({ path: "many/0/0.c" }) },
  ];
  let worst = { tool: "", stall: -Infinity };
  for (const { tool, argsIn } of calls) {
    const stalls = [];
    for (let round = 0; round < ROUNDS; round++)
      stalls.push(await bench.run(longestStall, tool, argsIn(round)));
    assert.ok(!stalls.includes(-1), `The ${tool} failed.`);
    const stall = median(stalls);
    if (stall > worst.stall) worst = { tool, stall };
  }
  report(`The extension host's longest stall in a call (\`${worst.tool}\`)`, worst.stall, "ms");
}

/** Gives the time that VS Code took to load the code, and to call and finish `activate`. */
async function activationTime(vscode: VsCode): Promise<number> {
  await vscode.commands.executeCommand("perfview.show");
  const document = vscode.workspace.textDocuments.find(({ uri }) => uri.scheme === "perf");
  const page = document?.getText() ?? "";
  const times = /cordon\.cordon +\| \w+ +\| (\d+) +\| (\d+) +\| (\d+)/.exec(page)?.slice(1);
  if (!times) throw new Error("VS Code has not listed Cordon's activation.");
  await vscode.commands.executeCommand("workbench.action.closeAllEditors");
  return times.reduce((sum, time) => sum + Number(time), 0);
}

/**
 * Gives the longest gap between the ticks of a 1 ms timer until the panel has the result, or -1 if
 * the call fails.
 */
async function longestStall(vscode: VsCode, tool: ToolName, args: object): Promise<number> {
  const api = await vscode.extensions.getExtension<CordonApi>("cordon.cordon")!.activate();
  await new Promise((resolve) => setTimeout(resolve, 300));
  let lastTick = performance.now();
  let longest = 0;
  const timer = setInterval(() => {
    const now = performance.now();
    longest = Math.max(longest, now - lastTick);
    lastTick = now;
  }, 1);
  const { success } = await api.call(tool, args);
  await new Promise((resolve) => setTimeout(resolve, 100));
  clearInterval(timer);
  return success ? longest : -1;
}
