/** Times Cordon and a peer turn by turn, and prints the rows of the table. */

export interface Comparison<A, B> {
  work: string;
  peer: string;
  /** The most that Cordon's time should be, as a share of the peer's. */
  aim?: number;
  rounds: number;
  cordon: (round: number) => A;
  other: (round: number) => B;
  /** Runs before each of Cordon's turns. */
  prepare?: () => unknown;
  /** Runs after each of Cordon's turns. */
  settle?: () => unknown;
  /** Throws if the two results of a round disagree. */
  check?: (ours: Awaited<A>, theirs: Awaited<B>) => void;
}

export async function compare<A, B>(comparison: Comparison<A, B>): Promise<void> {
  const { work, peer, aim, rounds, cordon, other, prepare, settle, check } = comparison;
  const warmUp = Math.ceil(rounds / 5);
  const ourTimes: number[] = [];
  const theirTimes: number[] = [];
  for (let round = 0; round < warmUp + rounds; round++) {
    // The peer goes first in every other round.
    const early = round % 2 ? await timed(() => other(round)) : undefined;
    await prepare?.();
    const ours = await timed(() => cordon(round));
    await settle?.();
    const theirs = early ?? (await timed(() => other(round)));
    check?.(ours.result, theirs.result);
    ourTimes.push(ours.time);
    theirTimes.push(theirs.time);
  }
  const ours = median(ourTimes.slice(warmUp));
  const theirs = median(theirTimes.slice(warmUp));
  const times = [work, milliseconds(ours), `${milliseconds(theirs)} (${peer})`];
  const ratio = ours / theirs;
  row([...times, `${ratio.toFixed(2)}×`, against(ratio, aim, "×")]);
}

/** Prints a figure that has no peer. */
export function report(work: string, figure: number, unit: "MB" | "ms" | "s", aim?: number): void {
  const shown = Number.isNaN(figure) ? "only measured on Linux" : `${figure.toFixed(0)} ${unit}`;
  row([work, shown, "", "", against(figure, aim, ` ${unit}`)]);
}

export async function timed<T>(act: () => T): Promise<{ time: number; result: Awaited<T> }> {
  const start = performance.now();
  const result = await act();
  return { time: performance.now() - start, result };
}

export function median(figures: number[]): number {
  const sorted = figures.toSorted((a, b) => a - b);
  return sorted[Math.floor(sorted.length / 2)] ?? NaN;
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
  if (aim === undefined) return "";
  const limit = `≤ ${aim}${unit}`;
  return figure > aim ? `${limit}, missed` : limit;
}
