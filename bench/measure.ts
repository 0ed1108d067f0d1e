/** Times Cordon and a peer turn by turn, and prints the rows of the table. */

import assert from "node:assert/strict";

export interface Comparison<A, B> {
  work: string;
  peer: string;
  /** The most that Cordon's time should be, as a share of the peer's, or in milliseconds on top of it. */
  aim?: number | { plus: number };
  rounds: number;
  cordon: (round: number) => A;
  other: (round: number) => B;
  /** Runs before each of Cordon's turns. */
  prepare?: () => unknown;
  /** Runs after each of Cordon's turns. */
  settle?: () => unknown;
  /** Makes both results of a round alike. They then have to be equal. */
  alike?: (ours: Awaited<A>, theirs: Awaited<B>) => [unknown, unknown];
}

export async function compare<A, B>(comparison: Comparison<A, B>): Promise<void> {
  const { work, peer, aim, rounds, cordon, other, prepare, settle, alike } = comparison;
  const [ourTimes, theirTimes, warmUp] = [[] as number[], [] as number[], Math.ceil(rounds / 5)];
  for (let round = 0; round < warmUp + rounds; round++) {
    const early = round % 2 ? await timed(() => other(round)) : undefined;
    await prepare?.();
    const ours = await timed(() => cordon(round));
    await settle?.();
    const theirs = early ?? (await timed(() => other(round)));
    if (alike) assert.deepEqual(...alike(ours.result, theirs.result));
    ourTimes.push(ours.time);
    theirTimes.push(theirs.time);
  }
  const [ours, theirs] = [median(ourTimes.slice(warmUp)), median(theirTimes.slice(warmUp))];
  const [ratio, verdict] =
    typeof aim === "object"
      ? [`+ ${milliseconds(ours - theirs)}`, against(ours - theirs, aim.plus, " ms more")]
      : [`${(ours / theirs).toFixed(2)}×`, against(ours / theirs, aim, "×")];
  row([work, milliseconds(ours), `${milliseconds(theirs)} (${peer})`, ratio, verdict]);
}

/** A figure that has no peer. */
export function report(work: string, figure: number, unit: "MB" | "ms" | "s", aim?: number): void {
  row([
    work,
    Number.isNaN(figure) ? "only measured on Linux" : `${figure.toFixed(0)} ${unit}`,
    "",
    "",
    against(figure, aim, ` ${unit}`),
  ]);
}

export async function timed<T>(act: () => T): Promise<{ time: number; result: Awaited<T> }> {
  const start = performance.now();
  const result = await act();
  return { time: performance.now() - start, result };
}

export function median(figures: number[]): number {
  return figures.toSorted((a, b) => a - b)[figures.length >> 1] ?? NaN;
}

export function heading(cells: string[]): void {
  console.log();
  row(cells);
  row(cells.map(() => "---"));
}

export function row(cells: string[]): void {
  console.log(`| ${cells.join(" | ")} |`);
}

export function milliseconds(time: number): string {
  return `${time.toFixed(time < 10 ? 2 : 0)} ms`;
}

function against(figure: number, aim: number | undefined, unit: string): string {
  return aim === undefined ? "" : `≤ ${aim}${unit}${figure > aim ? ", missed" : ""}`;
}
