/** The core's `Host` on Node. `rust-core/src/host.rs` says what each method must do. */

import * as fs from "node:fs";
import { isAbsolute } from "node:path";
import { type CancelFlag, isCancelled } from "./cancel.js";
import { type Release, tryLock } from "./lock.js";
import { splitPaths } from "./path-list.js";
import type { Watches } from "./watches.js";

const {
  O_RDONLY,
  O_RDWR,
  O_WRONLY,
  O_CREAT,
  O_EXCL,
  O_APPEND,
  O_NOFOLLOW,
  O_NONBLOCK,
  O_NOCTTY,
  O_DIRECTORY,
  W_OK,
} = fs.constants;
/** Node has no name for this flag of Linux. */
const O_PATH = 0o10000000;
/**
 * The flags for each of the core's `Purpose`s, in their order. Windows lacks the three that all of
 * them get, and `|` reads those as 0.
 */
const OPEN_FLAGS = [
  O_RDONLY,
  O_RDWR,
  O_WRONLY | O_CREAT | O_EXCL,
  O_WRONLY | O_CREAT | O_APPEND,
  O_PATH | O_DIRECTORY,
].map((flags) => flags | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
/** `describe` writes this many numbers for each entry. */
const STAT_FIELDS = 10;
const BLOCK_BYTES = 512;
const SPARE_RANDOM_BYTES = 4096;
/** On Windows a scanner that has a file open keeps it from being renamed, mostly for a moment. */
const RENAME_PAUSES_MS = [5, 15, 40, 120, 320];
const NEVER_WOKEN = new Int32Array(new SharedArrayBuffer(4));

// Electron's `fs` would take a `*.asar` file for a folder. This holds for Cordon's threads alone.
Object.assign(process, { noAsar: true });

export class NodeHost {
  /** The flag of the call that the core is serving. */
  cancelFlag: CancelFlag | undefined;
  /** Only an engine's host watches folders. That of a job's thread does not. */
  watches: Watches | undefined;
  private readonly openFiles = new Set<number>();
  private randomBytes: Buffer = Buffer.alloc(0);
  private readonly locks = new Map<string, Release>();

  /** Lets go of what a trapped core was holding. */
  reset(): void {
    for (const file of this.openFiles) this.close(file);
    for (const name of this.locks.keys()) this.unlock(name);
    this.watches?.end();
  }

  stat(path: string, into: Float64Array): boolean {
    const stats = fs.lstatSync(path, { throwIfNoEntry: false });
    if (stats) describe(stats, into);
    return stats !== undefined;
  }

  /** Describes many paths in one call from the core. The fields of one that fails stay zero. */
  statAll(paths: string, into: Float64Array): void {
    const options = { throwIfNoEntry: false };
    for (const [index, path] of splitPaths(paths).entries()) {
      try {
        const stats = fs.lstatSync(path, options);
        if (stats) describe(stats, into, index * STAT_FIELDS);
      } catch {
        continue;
      }
    }
  }

  readLink(path: string): string {
    return fs.readlinkSync(path);
  }

  realPath(path: string): string {
    return fs.realpathSync.native(path);
  }

  list(path: string): string {
    let listing = "";
    for (const entry of fs.readdirSync(path, { withFileTypes: true })) {
      // Windows lists every reparse point as a link, a cloud drive's files among them.
      const kind =
        entry.isSymbolicLink() && isWindows() ? statOr(entry, `${path}/${entry.name}`) : entry;
      listing += `${letterFor(kind)}${entry.name}/`;
    }
    return listing;
  }

  checkWritable(path: string): void {
    fs.accessSync(path, W_OK);
  }

  open(path: string, purpose: number, mode: number): number {
    const file = fs.openSync(path, OPEN_FLAGS[purpose] ?? O_RDONLY, mode);
    this.openFiles.add(file);
    return file;
  }

  statOpen(file: number, into: Float64Array): void {
    describe(fs.fstatSync(file), into);
  }

  read(file: number, into: Uint8Array, position?: number): number {
    return fs.readSync(file, into, 0, into.length, position ?? null);
  }

  readAll(paths: string, into: Uint8Array, lengths: Int32Array): void {
    let start = 0;
    for (const [index, path] of splitPaths(paths).entries()) {
      const end = readInto(path, into, start);
      lengths[index] = end - start;
      // What does not fit is read by itself, and those after it again.
      if (end < start) return;
      start = end;
    }
  }

  write(file: number, bytes: Uint8Array, position?: number): number {
    return fs.writeSync(file, bytes, 0, bytes.length, position);
  }

  truncate(file: number, length: number): void {
    fs.ftruncateSync(file, length);
  }

  setMode(file: number, mode: number): void {
    fs.fchmodSync(file, mode);
  }

  setModeAt(path: string, mode: number): void {
    fs.chmodSync(path, mode);
  }

  setOwner(file: number, user: number, group: number): void {
    fs.fchownSync(file, user, group);
  }

  flush(file: number): void {
    fs.fdatasyncSync(file);
  }

  flushFolder(path: string): void {
    // Windows cannot flush a folder. Its file system logs each change to a folder itself.
    if (isWindows()) return;
    const folder = fs.openSync(path, O_RDONLY | O_DIRECTORY);
    try {
      fs.fsyncSync(folder);
    } catch (error) {
      // Some network and FUSE file systems cannot flush one either.
      if (!hasCode(error, "EINVAL", "ENOTSUP", "ENOSYS")) throw error;
    } finally {
      fs.closeSync(folder);
    }
  }

  close(file: number): void {
    this.openFiles.delete(file);
    fs.closeSync(file);
  }

  rename(from: string, to: string): void {
    for (const pause of isWindows() ? RENAME_PAUSES_MS : []) {
      try {
        return fs.renameSync(from, to);
      } catch (error) {
        if (!hasCode(error, "EPERM", "EACCES", "EBUSY")) throw error;
        Atomics.wait(NEVER_WOKEN, 0, 0, pause);
      }
    }
    fs.renameSync(from, to);
  }

  removeFile(path: string): void {
    fs.unlinkSync(path);
  }

  makeLink(path: string, target: string): void {
    try {
      fs.symlinkSync(target, path);
    } catch (error) {
      // Windows lets few users make a link, and all of them a junction, which leads to a folder by
      // its whole path.
      const lacksPrivilege = isWindows() && hasCode(error, "EPERM");
      const canBeJunction =
        lacksPrivilege && isAbsolute(target) && fs.statSync(target).isDirectory();
      if (!canBeJunction) throw error;
      fs.symlinkSync(target, path, "junction");
    }
  }

  makeFolder(path: string, mode: number): void {
    fs.mkdirSync(path, mode);
  }

  removeFolder(path: string): void {
    fs.rmdirSync(path);
  }

  tryLock(name: string, path: string): boolean {
    if (this.locks.has(name)) return false;
    const release = tryLock(name, path);
    if (release) this.locks.set(name, release);
    return release !== undefined;
  }

  unlock(name: string): void {
    this.locks.get(name)?.();
    this.locks.delete(name);
  }

  watch(id: number, folders: string): boolean {
    return this.watches?.add(id, folders) ?? false;
  }

  changedFolders(id: number): string | undefined {
    return this.watches?.changedFolders(id);
  }

  now(): number {
    return Date.now();
  }

  random(into: Uint8Array): void {
    // Each call takes a few bytes several times, and asking the system costs as much for many. The
    // hook takes none, and is spared loading the module.
    if (this.randomBytes.length < into.length)
      this.randomBytes = process
        .getBuiltinModule("node:crypto")
        .randomBytes(into.length + SPARE_RANDOM_BYTES);
    into.set(this.randomBytes.subarray(0, into.length));
    this.randomBytes = this.randomBytes.subarray(into.length);
  }

  cancelled(): boolean {
    return isCancelled(this.cancelFlag);
  }
}

function isWindows(): boolean {
  return process.platform === "win32";
}

function hasCode(error: unknown, ...codes: string[]): boolean {
  return codes.includes((error as NodeJS.ErrnoException).code ?? "");
}

function letterFor(kind: fs.Dirent | fs.Stats): string {
  if (kind.isFile()) return "f";
  if (kind.isDirectory()) return "d";
  return kind.isSymbolicLink() ? "l" : "s";
}

function statOr(entry: fs.Dirent, path: string): fs.Dirent | fs.Stats {
  try {
    return fs.lstatSync(path);
  } catch {
    return entry;
  }
}

/** Gives the index in `into` at which the file ends, or -1 if it fails or may not have fitted. */
function readInto(path: string, into: Uint8Array, start: number): number {
  let file;
  try {
    file = fs.openSync(path, OPEN_FLAGS[0] ?? O_RDONLY);
    for (let end = start; end < into.length;) {
      const count = fs.readSync(file, into, end, into.length - end, null);
      end += count;
      // A file system that gives less than it was asked for, before the end, gives whole blocks.
      const isAtEnd = count === 0 || count % BLOCK_BYTES !== 0;
      if (isAtEnd && end < into.length) return end;
    }
    return -1;
  } catch {
    return -1;
  } finally {
    if (file !== undefined) fs.closeSync(file);
  }
}

function describe(stats: fs.Stats, into: Float64Array, at = 0): void {
  // A folder on Windows has no mode that could be set. Node makes one up, without the right to enter.
  into[at] = stats.isDirectory() && isWindows() ? stats.mode | 0o777 : stats.mode;
  into[at + 1] = stats.size;
  into[at + 2] = stats.nlink;
  into[at + 3] = stats.dev;
  into[at + 4] = stats.ino;
  into[at + 5] = stats.mtimeMs;
  into[at + 6] = stats.ctimeMs;
  into[at + 7] = stats.birthtimeMs;
  into[at + 8] = stats.uid;
  into[at + 9] = stats.gid;
}
