/** Listing and searching the Linux tree, beside ripgrep. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { ToolArgs, ToolOutputs } from "../extension/src/generated/protocol.js";
import { setUpLinuxTree, setUpRipgrep } from "../scripts/setup/peers.js";
import { compare, type Comparison, report, row } from "./measure.js";
import { Cordon, Fff } from "./programs.js";

const ROUNDS = 5;
const ROOMY = ["--set", `limits.maxResultChars=${2 ** 30}`];
const RIPGREP_FLAGS = [
  "--no-config",
  "--hidden",
  "--no-require-git",
  "--no-ignore-global",
  "--glob=!.git",
];
const FIRST: { work: string; aim: number; args: ToolArgs["grep"] }[] = [
  { work: "a literal", aim: 1.3, args: { pattern: "PM_RESUME", case_sensitive: true } },
  { work: "without case", aim: 2.5, args: { pattern: "pm_resume" } },
  {
    work: "four alternatives",
    aim: 2.5,
    args: { pattern: "ERR_SYS|PME_TURN_OFF|LINK_REQ_RST|CFG_BME_EVT", case_sensitive: true },
  },
];
/** The patterns of the later searches. Each is asked once, and the first three warm up. */
const LATER =
  String.raw`vfs_readv tcp_sendmsg ext4_create PM_SUSPEND_MAX kmem_cache_shrink do_exit\( [A-Z]+_HIBERNATE
  ip_rcv_finish sched_setaffinity struct\s+nfs_open_context vmalloc_node copy_process ^config\s+HZ_1000
  futex_(wait|wake)_op blk_mq_run_hw_queue`.split(/\s+/);

const NAMES =
  `vfs_writev tcp_recvmsg_locked ext4_mkdir PM_SUSPEND_ON kmem_cache_size do_group_exit ip_local_deliver
  sched_getaffinity nfs_lock_context vmalloc_user kernel_clone futex_requeue blk_mq_free_request
  xfs_trans_reserve udp_sendmsg`.split(/\s+/);

export async function benchSearch(scratch: string): Promise<void> {
  const tree = setUpLinuxTree();
  const ripgrep = setUpRipgrep();
  const rg = (...args: string[]) =>
    execFileSync(ripgrep, [...RIPGREP_FLAGS, ...args, "."], {
      cwd: tree,
      encoding: "utf8",
      maxBuffer: 2 ** 28,
    });
  const start = () => new Cordon(tree, join(scratch, "state"), ROOMY);
  let cordon = start();
  const settle = () => cordon.rest();

  const list = () => cordon.ok("glob", { pattern: "*", max_results: 1e9 });
  const { matches, skipped } = await list();
  const all = linesOf(rg("--files"));
  const allowed = new Set(matches);
  const hidden = new Set(all.filter((path) => !allowed.has(path)));
  assert.equal(hidden.size, skipped.secret, "The lists differ in more than secret files.");
  const listing = {
    peer: "ripgrep",
    rounds: ROUNDS,
    cordon: list,
    other: () => rg("--files"),
    check(ours: { matches: string[] }, theirs: string) {
      const expected = linesOf(theirs).filter((path) => !hidden.has(path));
      assert.equal(ours.matches.toSorted().join(), expected.sort().join());
    },
  };
  const searching = (argsIn: (round: number) => ToolArgs["grep"]) => ({
    peer: "ripgrep",
    rounds: ROUNDS,
    cordon: (round: number) => cordon.ok("grep", { ...argsIn(round), max_matches: 1e9 }),
    other(round: number) {
      const { pattern, case_sensitive } = argsIn(round);
      const caseFlag = case_sensitive ? "-s" : "-i";
      return rg("--max-filesize=10M", "--line-number", caseFlag, "-e", pattern);
    },
    check(ours: ToolOutputs["grep"], theirs: string) {
      const found = ours.matches?.map(({ file_path, line }) => `${file_path}:${line}`);
      const expected: string[] = [];
      for (const match of linesOf(theirs)) {
        const [path = "", line] = match.split(":", 2);
        if (!hidden.has(path)) expected.push(`${path}:${line}`);
      }
      assert.deepEqual(found?.sort(), expected.sort());
    },
  });

  /**
   * Each turn has a new process that has answered one `ls`, and has or has not been given time for
   * its chores.
   */
  const first = async <A, B>(
    work: string,
    aim: number,
    comparison: Omit<Comparison<A, B>, "work">,
  ) => {
    for (const hasPause of [false, true]) {
      const prepare = async () => {
        cordon = start();
        await cordon.ok("ls", {});
        if (hasPause) await cordon.rest();
      };
      const when = hasPause ? "after a pause" : "at once";
      await compare({
        ...comparison,
        work: `First ${work}, ${when}`,
        aim,
        prepare,
        settle: () => cordon.stop(),
      });
    }
  };
  cordon.stop();
  await first(`\`glob\` of all ${allowed.size} files`, 1.5, listing);
  for (const { work, aim, args } of FIRST) {
    const comparison = searching(() => args);
    await first(`\`grep\`: ${work}`, aim, comparison);
  }

  cordon = start();
  await cordon.ok("grep", { pattern: "PM_RESUME", output: "count" });
  await settle();
  const later = searching((round) => ({
    pattern: LATER[round] ?? assert.fail(),
    case_sensitive: round % 3 > 0,
  }));
  await compare({ ...later, work: "Later `grep`s, each with a new pattern", rounds: 12, settle });

  const written = join(tree, "kernel/written-outside.c");
  const writeOutside = (round: number) => writeFileSync(written, `${NAMES[round]}\n`);
  const selective = searching((round) => ({
    pattern: NAMES[round] ?? assert.fail(),
    case_sensitive: true,
  }));
  await compare({
    ...selective,
    work: "Later `grep`s for a name, straight after an outside write of it",
    aim: 0.1,
    rounds: 12,
    cordon: (round) => (writeOutside(round), selective.cordon(round)),
    other: (round) => (writeOutside(round), selective.other(round)),
    settle,
  }).finally(() => rmSync(written));

  await compare({
    ...listing,
    work: "Later `glob`s of a few files",
    aim: 0.2,
    rounds: 12,
    cordon: () => cordon.ok("glob", { pattern: "*.rs" }),
    other: () => rg("--files", "--iglob=*.rs"),
    settle,
  });
  await compare({ ...listing, work: "Later `glob`s of all", aim: 1, rounds: 12, settle });
  report("Peak memory with the tree's search filters", cordon.megabytes(), "MB", 700);
  await compareWithFff(cordon, tree);
  cordon.stop();
}

/** Each side is asked for a name straight after a write of it, which it may or may not see. */
async function compareWithFff(cordon: Cordon, tree: string): Promise<void> {
  const fff = new Fff(tree);
  await fff.grep("PM_RESUME");
  await fff.rest();
  const seen = { Cordon: 0, fff: 0 };
  const afterWrite =
    (side: keyof typeof seen, grep: (name: string) => Promise<string[]>) =>
    async (round: number) => {
      const name = NAMES[round] ?? assert.fail();
      const written = `kernel/written-for-${side}.c`;
      writeFileSync(join(tree, written), `${name}\n`);
      const files = await grep(name);
      seen[side] += Number(files.includes(written));
      return files.filter((file) => !file.startsWith("kernel/written-for-")).sort();
    };
  const grep = async (pattern: string) => {
    const { matches = [] } = await cordon.ok("grep", {
      pattern,
      case_sensitive: true,
      max_matches: 1e9,
    });
    return matches.map(({ file_path }) => file_path);
  };
  await compare({
    work: "The same `grep`s for a name",
    peer: "fff",
    rounds: 12,
    cordon: afterWrite("Cordon", grep),
    other: afterWrite("fff", (name) => fff.grep(name)),
    settle: () => Promise.all([cordon.rest(), fff.rest()]),
    check: (ours, theirs) => assert.deepEqual(ours, theirs),
  }).finally(() => {
    fff.stop();
    for (const side of Object.keys(seen))
      rmSync(join(tree, `kernel/written-for-${side}.c`), { force: true });
  });
  const of = (count: number) => `${count} of ${NAMES.length}`;
  row(["Those that saw the write", of(seen.Cordon), `${of(seen.fff)} (fff)`, "", ""]);
}

/** Gives ripgrep's lines without the `./` that each starts with. */
function linesOf(output: string): string[] {
  const lines = output.trimEnd().split("\n");
  return lines.map((line) => line.slice("./".length));
}
