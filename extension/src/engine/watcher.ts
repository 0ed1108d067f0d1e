/**
 * The entry of the thread that watches folders. The watching libraries were not used, since none can
 * say that every event from before a given moment has come.
 */

import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { workerData } from "node:worker_threads";
import { tryLock } from "./lock.js";
import { joinPaths, splitPaths } from "./path-list.js";
import type { Line } from "./watches.js";

/** All of a user's Cordon processes share a quarter of the watches, in this many parts. */
const SHARES = 16;
/** ext, XFS, Btrfs, tmpfs, F2FS, ZFS and overlayfs. Others can be changed from elsewhere. */
const LOCAL_FILE_SYSTEMS = [
  0xef53, 0x58465342, 0x9123683e, 0x01021994, 0xf2f52010, 0x2fc12fc1, 0x794c7630,
];

class Watcher {
  private readonly watched = new Set<string>();
  private readonly unwatched = new Set<string>();
  private readonly changed = new Set<string>();
  /** The paths that have come or gone. */
  private readonly named = new Set<string>();
  /** The system's queue overflows without a word, and then it has held twice as many. */
  private readonly mostEvents = systemLimit("max_queued_events") / 2;
  private readonly share = Math.floor(systemLimit("max_user_watches") / 4 / SHARES);
  /** How many more watches this process may make. It starts below zero, since the cookie takes one. */
  private room = -1;
  private nextShare = 0;
  private eventsInTurn = 0;
  private isLost = false;
  /** A file of this thread's own. A write to it marks a moment among the events. */
  private readonly cookie = openNameless();

  constructor(private readonly answer: (changed: string | undefined) => void) {
    fs.watch(`/proc/self/fd/${this.cookie}`, () => this.answer(this.takeChanged()));
  }

  add(folders: string[]): void {
    for (const folder of folders) {
      const isWatched = !this.unwatched.has(dirname(folder)) && this.tryWatching(folder);
      if (isWatched) this.watched.add(folder);
      else this.unwatched.add(folder);
    }
  }

  /** Events come in order, so once the cookie's has, all earlier ones have. */
  catchUp(): void {
    if (this.isLost) this.answer(undefined);
    else fs.writeSync(this.cookie, "x", 0);
  }

  private tryWatching(folder: string): boolean {
    try {
      const isLocal = LOCAL_FILE_SYSTEMS.includes(fs.statfsSync(folder).type);
      if (!isLocal || !this.findRoom()) return false;
      const watcher = fs.watch(folder, (event, name) => this.note(folder, event, name ?? ""));
      watcher.on("error", () => (this.isLost = true));
      this.room--;
      return true;
    } catch {
      return false;
    }
  }

  /** Claims shares of the user's watches until there is room for one more, or none is left. */
  private findRoom(): boolean {
    while (this.room <= 0 && this.nextShare < SHARES) {
      const lockName = `cordon-watches-${process.getuid?.()}-${this.nextShare}`;
      this.nextShare++;
      if (tryLock(lockName, "")) this.room += this.share;
    }
    return this.room > 0;
  }

  private note(folder: string, event: fs.WatchEventType, name: string): void {
    if (this.eventsInTurn === 0) setImmediate(() => (this.eventsInTurn = 0));
    this.eventsInTurn++;
    const path = join(folder, name);
    // A watch follows its folder, and not the path. A folder's own event bears its own name.
    const mayHaveMoved =
      event === "rename" && (name === basename(folder) || this.watched.has(path));
    const hasTooMany = Math.max(this.eventsInTurn, this.named.size) > this.mostEvents;
    if (mayHaveMoved || hasTooMany) this.isLost = true;
    if (this.isLost) return;
    this.changed.add(folder);
    if (event === "rename") this.named.add(path);
  }

  private takeChanged(): string | undefined {
    // A write through a new hard link sends no event to the folder of the file's old name.
    if (this.isLost || [...this.named].some(isHardLink)) return undefined;
    const folders = [...this.changed, ...this.unwatched];
    this.changed.clear();
    this.named.clear();
    return joinPaths(folders);
  }
}

function systemLimit(name: string): number {
  return Number(fs.readFileSync(`/proc/sys/fs/inotify/${name}`, "utf8"));
}

function openNameless(): number {
  const path = join(tmpdir(), `cordon-${randomUUID()}`);
  const file = fs.openSync(path, "wx", 0o600);
  fs.unlinkSync(path);
  return file;
}

function isHardLink(path: string): boolean {
  try {
    const stats = fs.lstatSync(path);
    return stats.isFile() && stats.nlink > 1;
  } catch {
    return false;
  }
}

const { port, answered } = workerData as Line;

function answer(changed: string | undefined): void {
  port.postMessage(changed);
  Atomics.store(answered, 0, 1);
  Atomics.notify(answered, 0);
}

// A call may be waiting, and the engine hears of the failure only after it.
process.on("exit", () => answer(undefined));
const watcher = new Watcher(answer);
port.on("message", (folders: string | undefined) => {
  if (folders === undefined) watcher.catchUp();
  else watcher.add(splitPaths(folders));
});
