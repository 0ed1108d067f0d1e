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
  for (let round = 0; round < ROUNDS; round++)
    activations.push(await inNewWindow((bench) => eventually(() => bench.run(activationTime))));
  report("Activation, as VS Code times it", median(activations), "ms", 100);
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

/** The packager lists its files on the table's stream. */
function quietly(act: () => Promise<void>): Promise<void> {
  const log = console.log;
  console.log = () => undefined;
  return act().finally(() => (console.log = log));
}

async function benchStalls(bench: Workbench): Promise<void> {
  await bench.showPanel();
  const large = source(6_500_000);
  bench.put("large.txt", `REVISION 0\n${large}`);
  bench.put("large.png", Buffer.concat([Buffer.from("89504e470d0a1a0a", "hex"), Buffer.alloc(6_500_000)]));
  for (let index = 0; index < 2000; index++) bench.put(`many/${index % 40}/${index}.c`, large.slice(0, 20_000));
  const calls: [ToolName, (round: number) => object][] = [
    ["read", () => ({ file_path: "large.txt" })],
    ["read", () => ({ file_path: "large.png" })],
    [
      "edit",
      (round) => ({ file_path: "large.txt", old_string: `REVISION ${round}`, new_string: `REVISION ${round + 1}` }),
    ],
    ["write", (round) => ({ file_path: `new-${round}.txt`, content: large })],
    ["glob", () => ({ pattern: "*", max_results: 1e9 })],
    ["grep", () => ({ pattern: "handle_1", max_matches: 1e9 })],
    ["outline", () => ({ path: "many/0/0.c" })],
  ];
  const stalls: [number, string][] = [];
  for (const [tool, argsIn] of calls) {
    const times = [];
    for (let round = 0; round < ROUNDS; round++) times.push(await bench.run(longestStall, tool, argsIn(round)));
    assert.ok(!times.includes(-1), `The ${tool} failed.`);
    stalls.push([median(times), tool]);
  }
  const [longest = NaN, tool] = stalls.sort(([a], [b]) => b - a)[0] ?? [];
  report(`The extension host's longest stall in a call (\`${tool}\`)`, longest, "ms", 16);
}

/** Loading the code, and calling and finishing `activate`. */
async function activationTime(vscode: VsCode): Promise<number> {
  await vscode.commands.executeCommand("perfview.show");
  const page = vscode.workspace.textDocuments.find(({ uri }) => uri.scheme === "perf")?.getText() ?? "";
  const times = /cordon\.cordon +\| \w+ +\| (\d+) +\| (\d+) +\| (\d+)/.exec(page)?.slice(1);
  if (!times) throw new Error("VS Code has not listed Cordon's activation.");
  await vscode.commands.executeCommand("workbench.action.closeAllEditors");
  return times.reduce((sum, time) => sum + Number(time), 0);
}

/** The longest gap between the ticks of a 1 ms timer, until the panel has been sent the result. */
async function longestStall(vscode: VsCode, tool: ToolName, args: object): Promise<number> {
  const api = await vscode.extensions.getExtension<CordonApi>("cordon.cordon")!.activate();
  await new Promise((resolve) => setTimeout(resolve, 300));
  let [last, longest] = [performance.now(), 0];
  const timer = setInterval(
    () => ([last, longest] = [performance.now(), Math.max(longest, performance.now() - last)]),
    1,
  );
  const { success } = await api.call(tool, args);
  await new Promise((resolve) => setTimeout(resolve, 100));
  clearInterval(timer);
  return success ? longest : -1;
}
