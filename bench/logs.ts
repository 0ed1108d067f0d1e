/** A log of 1 GB: a search beside ripgrep, and its last lines beside `wc -l`. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFileSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setUpRipgrep } from "../scripts/setup/peers.js";
import { compare, report } from "./measure.js";
import { Cordon } from "./programs.js";

const BYTES = 1e9;
const LINES_A_PART = 200_000;
const ROUNDS = 5;

export async function benchLogs(scratch: string): Promise<void> {
  const root = join(scratch, "logs");
  const path = "app.log";
  mkdirSync(root);
  writeLog(join(root, path));
  const ripgrep = setUpRipgrep();
  const output = (program: string, ...args: string[]) =>
    execFileSync(program, [...args, path], { cwd: root, encoding: "utf8" });
  const cordon = new Cordon(root, join(scratch, "state"));

  for (const case_sensitive of [true, false]) {
    await compare({
      work: `Search a 1 GB log, ${case_sensitive ? "with" : "without"} case`,
      peer: "ripgrep",
      aim: 2,
      rounds: ROUNDS,
      cordon: () => cordon.ok("grep", { path, pattern: "ERROR", case_sensitive }),
      other: () => output(ripgrep, "--no-config", "-n", case_sensitive ? "-s" : "-i", "ERROR"),
      check({ matches = [] }, theirs) {
        assert.equal(matches.map(({ line, text }) => `${line}:${text}\n`).join(""), theirs);
      },
    });
  }
  await compare({
    work: "Its last 100 lines",
    peer: "wc -l",
    aim: 2,
    rounds: ROUNDS,
    cordon: () => cordon.ok("read", { file_path: path, start_line: -100 }),
    other: () => output("wc", "-l"),
    check(ours, theirs) {
      assert.equal("total_lines" in ours && ours.total_lines, parseInt(theirs));
    },
  });
  report("Peak memory for those", cordon.megabytes(), "MB", 200);
  cordon.stop();
  rmSync(root, { recursive: true });
}

/** A web server's lines, each with its time and a request's id, and an error every 100 MB. */
function writeLog(path: string): void {
  const line = (number: number) => {
    const time = new Date(1.7e12 + number * 37).toISOString();
    const id = (Math.imul(number, 0x9e3779b1) >>> 0).toString(16).padStart(8, "0");
    return `${time} INFO request=${id} GET /api/orders/${number % 9973} status=200 took=${number % 83}ms\n`;
  };
  const part = Buffer.from(
    Array.from({ length: LINES_A_PART }, (_, number) => line(number)).join(""),
  );
  for (let count = 1; (count - 1) * part.length < BYTES; count++) {
    appendFileSync(path, part);
    if (count % 6 === 0) appendFileSync(path, `ERROR the database refused order ${count}\n`);
  }
}
