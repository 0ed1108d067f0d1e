// Generated from the Rust core by `npm run generate`. Do not edit.

/* */
export type Platform = "linux" | "macos" | "windows";
/**
 * An answer goes by the name of its step. One to another step counts as `failed`.
 */
export type Answer =
  | ("late" | "cancelled" | "failed")
  | {
      approve: Approval;
    }
  | {
      type: Typed;
    }
  | {
      diagnose: Problem[];
    }
  | {
      sign_in: SignedIn;
    }
  | {
      model: Composed;
    }
  | {
      resolve: Resolved;
    }
  | {
      http: Responded;
    }
  | {
      work: Finished;
    }
  | {
      wait: Waited;
    }
  | {
      describe: Account;
    }
  | {
      listen: Listening;
    }
  | {
      launch: Launched;
    }
  | {
      follow: Followed;
    }
  | {
      execute: Executed;
    }
  | {
      pdf: PdfAnswer;
    }
  | {
      lookup: Looked;
    };
/* */
export type Approval =
  | {
      decision: Decision;
    }
  | "reconsider"
  | "outdated";
/* */
export type Choice = "once" | "file" | "folder" | "command" | "session" | "reject";
/* */
export type Resolved =
  | {
      addresses: string[];
    }
  | {
      unreachable: string;
    };
/* */
export type Responded =
  | {
      response: HttpResponse;
    }
  | {
      unreachable: string;
    };
/* */
export type Executed =
  | {
      output: string;
    }
  | {
      complaint: string;
    };
/* */
export type PdfAnswer =
  | ("needs_password" | "damaged")
  | {
      pages: PdfPages;
    };
/**
 * What a door wants of a result.
 */
export type Format = "json" | "text";
/**
 * What an MCP client is sent of a result.
 */
export type Results = "text" | "both";
/* */
export type ReadOutput =
  | ReadResult
  | {
      /**
       * With `file_paths`: a result for each, which may be a failure.
       */
      files: FileOutcome[];
    };
/* */
export type FileType = "text" | "image" | "pdf" | "binary";
/* */
export type CellType = "code" | "markdown" | "raw";
/* */
export type FileOutcome = {warnings?: string[]} & (
  ({success: true} & ReadResult) | ({success: false} & Failure)
) &
  Failure;
/* */
export type ErrorType =
  "validation" | "security" | "file_not_found" | "permission" | "execution" | "unknown";
/* */
export type Code =
  | "invalid_arguments"
  | "unknown_tool"
  | "is_directory"
  | "not_a_directory"
  | "not_a_file"
  | "too_large"
  | "binary_file"
  | "already_exists"
  | "encoding"
  | "stale"
  | "incomplete_content"
  | "ambiguous_path"
  | "invalid_pattern"
  | "invalid_patch"
  | "path_traversal"
  | "outside_workspace"
  | "symlink_escape"
  | "secret_file"
  | "denied"
  | "match_count"
  | "placeholder"
  | "canary_leak"
  | "exfiltration"
  | "blocked_address"
  | "not_found"
  | "read_only"
  | "approval_required"
  | "rejected"
  | "tool_disabled"
  | "rate_limited"
  | "os_denied"
  | "io"
  | "network"
  | "timeout"
  | "cancelled"
  | "unavailable"
  | "internal";
/**
 * From the mildest to the strictest.
 */
export type Tier = "ignored" | "protected" | "read_only" | "secret" | "denied";
/* */
export type CellAction = "replace" | "insert" | "delete";
/* */
export type Action = "create" | "update" | "delete" | "move";
/* */
export type EntryType = "file" | "directory" | "other";
/* */
export type SymbolKind =
  "function" | "method" | "class" | "type" | "module" | "macro" | "property" | "constant";
/* */
export type FactStatus = "active" | "quarantined";
/**
 * What a token has to have for a tool to be offered to it.
 */
export type TokenScope = "read" | "write" | "network" | "memory" | "model" | "run";
/* */
export type TokenState = "active" | "expired" | "revoked";
/* */
export type GateResult =
  | {
      verdict: "admitted";
      token: string;
      max_bytes: number;
    }
  | {
      verdict: "refused";
      status: number;
      reason: string;
      message: string;
    };
/* */
export type FindingState = ("works" | "fault" | "open") | "check";
/**
 * A call goes on when `Core::resume` is given a question's ticket, which works once.
 */
export type Step =
  | ({
      step: "done";
    } & Reply)
  | {
      step: "approve";
      ticket: string;
      question: Approve;
    }
  | {
      step: "type";
      ticket: string;
      question: TypeInto;
    }
  | {
      step: "diagnose";
      ticket: string;
      question: Diagnose;
    }
  | {
      step: "sign_in";
      ticket: string;
      question: SignIn;
    }
  | {
      step: "model";
      ticket: string;
      question: Compose;
    }
  | {
      step: "resolve";
      ticket: string;
      question: Resolve;
    }
  | {
      step: "http";
      ticket: string;
      question: HttpRequest;
    }
  | {
      step: "work";
      ticket: string;
      question: Work;
    }
  | {
      step: "wait";
      ticket: string;
      question: Wait;
    }
  | {
      step: "describe";
      ticket: string;
      question: Describe;
    }
  | {
      step: "listen";
      ticket: string;
      question: Listen;
    }
  | {
      step: "launch";
      ticket: string;
      question: Launch;
    }
  | {
      step: "follow";
      ticket: string;
      question: Follow;
    }
  | {
      step: "execute";
      ticket: string;
      question: Execute;
    }
  | {
      step: "pdf";
      ticket: string;
      question: ReadPdf;
    }
  | {
      step: "lookup";
      ticket: string;
      question: Lookup;
    };
/**
 * Text that has been cleaned exactly once, unless the user has turned that off. It cannot be changed.
 */
export type Clean = string;
/**
 * Listen on a free port of the machine's own loopback, until the next program has ended.
 */
export type Listen = "proxy" | "decoy";

export interface ToolArgs {
  read: {
    /**
     * Relative to the workspace. With several folders, start with the folder's name.
     */
    file_path?: string;
    /**
     * Several files, in place of file_path.
     */
    file_paths?: string[];
    /**
     * From 1. A negative one counts from the end.
     */
    start_line?: number;
    /**
     * The default is 1000.
     */
    line_count?: number;
    /**
     * To read on in a line that was cut.
     */
    start_column?: number;
    /**
     * Of a PDF, such as `2` or `3-5`.
     */
    pages?: string;
    /**
     * Of a notebook: this one alone, with more of its outputs.
     */
    cell?: string;
    /**
     * If the file has no BOM, and is not in the workspace's.
     */
    encoding?: string;
    /**
     * An indexed GitHub repository.
     */
    repo?: string;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  write: {
    file_path: string;
    /**
     * The whole text.
     */
    content: string;
    /**
     * The default is true.
     */
    create_dirs?: boolean;
    /**
     * The encoding of a new file, or of an existing one without a BOM. It never converts a file.
     */
    encoding?: string;
    /**
     * Overwrite even text that you have not seen. Only if the user wants that.
     */
    force?: boolean;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  edit: {
    file_path: string;
    /**
     * Exactly as `read` shows it. Empty creates a file.
     */
    old_string: string;
    /**
     * Taken literally.
     */
    new_string: string;
    /**
     * How many must match. The default is 1.
     */
    expected_replacements?: number;
    /**
     * Replace every match.
     */
    replace_all?: boolean;
    /**
     * Not inside a longer word.
     */
    whole_word?: boolean;
    /**
     * Overlook indentation, trailing space and typographic variants.
     */
    loose?: boolean;
    /**
     * Only in this cell of a notebook.
     */
    cell?: string;
    /**
     * If the file has no BOM, and is not in the workspace's.
     */
    encoding?: string;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  multiedit: {
    file_path: string;
    edits: {
      /**
       * Exactly as `read` shows it. Empty creates a file.
       */
      old_string: string;
      /**
       * Taken literally.
       */
      new_string: string;
      /**
       * How many must match. The default is 1.
       */
      expected_replacements?: number;
      /**
       * Replace every match.
       */
      replace_all?: boolean;
      /**
       * Not inside a longer word.
       */
      whole_word?: boolean;
      /**
       * Overlook indentation, trailing space and typographic variants.
       */
      loose?: boolean;
      /**
       * Only in this cell of a notebook.
       */
      cell?: string;
      /**
       * If the file has no BOM, and is not in the workspace's.
       */
      encoding?: string;
    }[];
    fail_fast?: boolean;
    /**
     * For each edit that names none.
     */
    cell?: string;
    /**
     * If the file has no BOM, and is not in the workspace's.
     */
    encoding?: string;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  notebook: {
    file_path: string;
    /**
     * The default is `replace`.
     */
    action?: "replace" | "insert" | "delete";
    /**
     * Its number from 1, or its id. `insert` makes the new cell that number, or else the last.
     */
    cell?: string;
    cell_type?: "code" | "markdown" | "raw";
    source?: string;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  patch: {
    patch: string;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  replace: {
    old_string: string;
    new_string: string;
    /**
     * A folder or file. The default is the workspace.
     */
    path?: string;
    /**
     * A glob, such as `*.{ts,tsx}`.
     */
    include?: string;
    /**
     * Not inside a longer word.
     */
    whole_word?: boolean;
    /**
     * old_string is a regular expression, and `$1` in new_string its first group.
     */
    regex?: boolean;
    /**
     * Also what .gitignore lists.
     */
    include_ignored?: boolean;
    /**
     * How many matches there must be in all.
     */
    expected_replacements?: number;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  move: {
    from: string;
    to: string;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  delete: {
    file_path: string;
    /**
     * Delete a folder with all that is in it.
     */
    recursive?: boolean;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  env: {
    /**
     * The env file, such as .env or api/.env.local.
     */
    file_path: string;
    /**
     * Names with their new values, such as {"SMTP_TIMEOUT": "10"}. Send each value as the program should get it, without quotes. Leave this out to list the names.
     */
    set?: {
      [k: string]: string;
    };
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  run: {
    command: string;
    /**
     * The folder to start in. The default is the workspace.
     */
    cwd?: string;
    /**
     * The command is ended after this long. The default is 120.
     */
    timeout_seconds?: number;
    /**
     * Secret files that it may read, such as `.env`. This asks the user, and leaves it no network.
     */
    secrets?: string[];
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  changes: {
    /**
     * Also show what they come to in all.
     */
    diff?: boolean;
    /**
     * Narrow the diff to this file or folder.
     */
    path?: string;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  undo: {
    /**
     * The default is your newest change that stands.
     */
    change_id?: string;
    /**
     * A change_id: undo it and all your later changes.
     */
    since?: string;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  ls: {
    /**
     * The default is the workspace.
     */
    path?: string;
    /**
     * Also show names that start with a dot.
     */
    show_hidden?: boolean;
    /**
     * Glob patterns for names to leave out, such as `*.log`.
     */
    ignore?: string[];
    /**
     * How many levels to show. The default is 1.
     */
    depth?: number;
    /**
     * Those that stay in the workspace.
     */
    follow_symlinks?: boolean;
    /**
     * Also what git ignores, node_modules and .git.
     */
    include_ignored?: boolean;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  glob: {
    /**
     * Such as `*.rs` or `src/** /*.{ts,tsx}`.
     */
    pattern: string;
    /**
     * The folder to look in, taken literally. The default is the workspace.
     */
    path?: string;
    case_sensitive?: boolean;
    /**
     * Also return folders that match.
     */
    include_dirs?: boolean;
    /**
     * The default is 500.
     */
    max_results?: number;
    /**
     * The last changed first.
     */
    sort_by_time?: boolean;
    /**
     * An indexed GitHub repository.
     */
    repo?: string;
    /**
     * Those that stay in the workspace.
     */
    follow_symlinks?: boolean;
    /**
     * Also what git ignores, node_modules and .git.
     */
    include_ignored?: boolean;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  grep: {
    /**
     * A regular expression, such as `fn \w+_test`. There are no lookarounds or backreferences.
     */
    pattern: string;
    /**
     * The folder or file to search. The default is the workspace.
     */
    path?: string;
    /**
     * Only files that match this glob, such as `*.{ts,tsx}` or `src/**`. With `!` first, those that do not.
     */
    include?: string;
    case_sensitive?: boolean;
    /**
     * Take the pattern as plain text.
     */
    literal?: boolean;
    /**
     * Not inside a longer word.
     */
    whole_word?: boolean;
    /**
     * Let a match span lines. `\n` and `\s` then match a line's end, and `.` does too after `(?s)`.
     */
    multiline?: boolean;
    /**
     * Lines before and after each match, up to 100.
     */
    context?: number;
    /**
     * The default is `lines`.
     */
    output?: "lines" | "files" | "count";
    /**
     * How many lines or files to return. The default is 100.
     */
    max_matches?: number;
    /**
     * How many to pass over first, to get the next page.
     */
    offset?: number;
    /**
     * An indexed GitHub repository.
     */
    repo?: string;
    /**
     * Those that stay in the workspace.
     */
    follow_symlinks?: boolean;
    /**
     * Also what git ignores, node_modules and .git.
     */
    include_ignored?: boolean;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  index: {
    /**
     * Only this folder of the workspace.
     */
    path?: string;
    /**
     * A GitHub repository instead: `OWNER/REPO`, `OWNER/REPO@REF` or its URL.
     */
    repo?: string;
    /**
     * More to leave out, as gitignore patterns. Later queries keep to these, and to the limits below.
     */
    extra_ignore_patterns?: string[];
    /**
     * In bytes. The default is 500,000.
     */
    max_file_size?: number;
    max_files?: number;
    /**
     * Throw away what is stored, and parse every file again.
     */
    clear?: boolean;
    /**
     * Those that stay in the workspace.
     */
    follow_symlinks?: boolean;
    /**
     * Also what git ignores, node_modules and .git.
     */
    include_ignored?: boolean;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  outline: {
    /**
     * The default is the workspace.
     */
    path?: string;
    /**
     * An indexed GitHub repository.
     */
    repo?: string;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  symbols: {
    /**
     * A name such as `parseRoute` or `Cart.total`, or a few words such as `parse route`.
     */
    query: string;
    kind?: "function" | "method" | "class" | "type" | "module" | "macro" | "property" | "constant";
    /**
     * Such as `typescript`.
     */
    language?: string;
    /**
     * Only in files that match this glob.
     */
    include?: string;
    /**
     * An indexed GitHub repository.
     */
    repo?: string;
    /**
     * The default is 10.
     */
    max_results?: number;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  symbol: {
    /**
     * As `outline` and `symbols` give them, such as `src/cart.py::Cart.total#method`.
     */
    ids: string[];
    /**
     * An indexed GitHub repository.
     */
    repo?: string;
    /**
     * How many more lines to show before and after each.
     */
    context?: number;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  /**
   * Names one symbol.
   */
  references: {
    /**
     * From outline or symbols. Or else send file_path, line and name.
     */
    id?: string;
    file_path?: string;
    line?: number;
    name?: string;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  /**
   * Names one symbol.
   */
  rename: {
    /**
     * From outline or symbols. Or else send file_path, line and name.
     */
    id?: string;
    file_path?: string;
    line?: number;
    name?: string;
    new_name: string;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  fetch: {
    url: string;
    /**
     * The first line to show, to read on in a long page.
     */
    start_line?: number;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  research: {
    /**
     * What you want to know, in general words of your own.
     */
    question: string;
    /**
     * Up to 8 pages to answer it from.
     */
    urls: string[];
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  remember: {
    /**
     * What the fact is about, such as `the build`.
     */
    subject: string;
    /**
     * Such as `uses`.
     */
    relation: string;
    /**
     * Such as `pnpm, not npm`.
     */
    object: string;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  recall: {
    /**
     * A few words on what you want to know. Empty gives the newest facts.
     */
    query: string;
    /**
     * Also return facts that wait for the user's review. They count as web content.
     */
    include_untrusted?: boolean;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
}
/* */
export interface Config {
  platform: Platform;
  /**
   * The absolute path of Cordon's state folder.
   */
  home: string;
  /**
   * Where indexes go, if not into that folder.
   */
  index_folder?: string;
  /**
   * Names this process to whoever waits for one of its locks.
   */
  process?: string;
  roots: RootConfig[];
  /**
   * Laid over the user's `settings.json`.
   */
  settings: {
    [k: string]: unknown;
  };
  /**
   * More of them, as for `--set`, where a key may come twice.
   */
  assignments?: Assignment[];
  editor?: Editor;
  /**
   * Standing grants, as for `--allow`.
   */
  grants: string[];
  /**
   * An untrusted workspace is read-only.
   */
  trusted: boolean;
  /**
   * Whether there is a person to ask.
   */
  can_ask: boolean;
  /**
   * Whether there is an editor that reports errors and has models.
   */
  has_editor?: boolean;
  /**
   * Whether a session's conversation outlasts the engine, so that its taint has to as well.
   */
  keeps_sessions?: boolean;
  /**
   * Whether this engine takes the place of one that failed, and so cannot know what its
   * sessions had taken in.
   */
  is_restart?: boolean;
  /**
   * How many workers there are for long work.
   */
  workers?: number;
  /**
   * What a relative `read:DIR` starts from.
   */
  current_folder?: string;
  proxies?: Proxies;
  /**
   * The environment's `GITHUB_TOKEN`.
   */
  github_token?: string;
}
/**
 * A workspace folder, as a door gives it.
 */
export interface RootConfig {
  path: string;
  /**
   * The editor's `files.encoding` for this folder.
   */
  encoding?: string;
  /**
   * Whether the path is only somewhere in the project, whose top has to be found.
   */
  is_inside?: boolean;
  /**
   * A folder that an agent works in. If it lies in another checkout of this root's repository, the
   * same folder of that checkout is the root.
   */
  follows?: string;
}
/* */
export interface Assignment {
  key: string;
  value: unknown;
}
/* */
export interface Editor {
  /**
   * The same for all windows that share their user settings, and for no others.
   */
  id: string;
  name: string;
}
/**
 * The editor's settings outrank the environment's variables.
 */
export interface Proxies {
  /**
   * The editor's, for every request.
   */
  url?: string;
  /**
   * The hosts that the editor reaches directly, with the names under them.
   */
  except?: string[];
  http_proxy?: string;
  https_proxy?: string;
  all_proxy?: string;
  no_proxy?: string;
  /**
   * Whether the editor is set not to use the system's certificates.
   */
  shuns_system_certificates?: boolean;
}
/* */
export interface Decision {
  choice: Choice;
  /**
   * The request's own.
   */
  hash: string;
  /**
   * Why the user rejects it or a part of it, for the agent.
   */
  reason?: string;
  /**
   * The parts of a change that are not to be made.
   */
  unticked?: Unticked[];
}
/**
 * Both count from 0, as the request lists them.
 */
export interface Unticked {
  file: number;
  /**
   * Absent for the whole file.
   */
  hunks?: number[];
}
/* */
export interface Typed {}
/**
 * An error that the editor shows.
 */
export interface Problem {
  file_path: string;
  line: number;
  message: string;
}
/* */
export interface SignedIn {
  token?: string;
}
/* */
export interface Composed {
  text: string;
  /**
   * The model's own error, if it failed.
   */
  problem?: string;
}
/* */
export interface HttpResponse {
  status: number;
  /**
   * With their names in lower case.
   */
  headers: [string, string][];
  bytes: Uint8Array;
}
/**
 * A finished job's output.
 */
export interface Finished {
  id: number;
  bytes: Uint8Array;
}
/* */
export interface Waited {}
/* */
export interface Account {
  environment: {
    [k: string]: string;
  };
  home: string;
  /**
   * The program that runs Cordon, and the script with which it opens ports inside a sandbox.
   */
  node: string;
  listener: string;
}
/* */
export interface Listening {
  port: number;
}
/* */
export interface Launched {}
/* */
export interface Followed {
  bytes: Uint8Array;
  /**
   * The places that it newly wants to connect to, each as a URL without a path.
   */
  wanted: string[];
  ending?: Ending;
}
/* */
export interface Ending {
  /**
   * For a death by a signal, 128 more than its number.
   */
  exit_code: number;
  /**
   * Whether the sandbox stood, and the command began.
   */
  has_begun: boolean;
  decoy_visits: number;
}
/* */
export interface PdfPages {
  total: number;
  /**
   * From the first page that was asked for.
   */
  texts: string[];
}
/* */
export interface Looked {
  spots: Spot[];
  /**
   * The files that a rename moves.
   */
  moves: FileMove[];
}
/* */
export interface Spot {
  /**
   * Empty, if it is no file.
   */
  path: string;
  start: Point;
  end: Point;
  /**
   * Empty for a reference.
   */
  text: string;
}
/**
 * Both count from 0, and columns in UTF-16 units.
 */
export interface Point {
  line: number;
  column: number;
}
/* */
export interface FileMove {
  from: string;
  to: string;
}
/**
 * Who makes a call, as far as the door knows.
 */
export interface Caller {
  format?: Format;
  /**
   * Calls with the same name share what they have read and been granted.
   */
  session?: string;
  /**
   * The answer in a chat that the call is a part of.
   */
  turn?: string;
  /**
   * Calls with the same name share their rates.
   */
  client?: string;
  /**
   * The id of the token that the gate admitted. It is a session and a client of its own, and has
   * only its scopes.
   */
  token?: string;
  /**
   * Whether the caller can itself put a question to the user.
   */
  can_ask?: boolean;
  /**
   * Whether it can have a model write.
   */
  has_model?: boolean;
  /**
   * The name that an MCP client gives itself.
   */
  program?: string;
  results?: Results;
  /**
   * Whether the door hands a program the result's fields beside the text.
   */
  takes_fields?: boolean;
}
/* */
export interface Document {
  /**
   * Absolute, as the editor spells it.
   */
  path: string;
  version: number;
  /**
   * A Jupyter notebook's is its JSON. Absent for an editor that has no text.
   */
  text?: string;
}
/* */
export interface ReadResult {
  file_path: string;
  file_type: FileType;
  mime_type: string;
  /**
   * In bytes.
   */
  size: number;
  /**
   * The lines without numbers, or a one-line placeholder for an image or a PDF.
   */
  content?: string;
  encoding?: string;
  total_lines?: number;
  /**
   * The first and the last line shown; zeros for an empty file.
   *
   * @minItems 2
   * @maxItems 2
   */
  lines_shown?: [number, number];
  /**
   * Whether lines follow, or a line was cut.
   */
  truncated?: boolean;
  /**
   * The `start_line` that reads on, if lines follow.
   */
  next_line?: number;
  /**
   * Of a notebook: each with `cell`, `cell_type`, `id`, `line`, `source` and `outputs`.
   */
  cells?: ShownCell[];
  total_cells?: number;
  /**
   * The `start_line` that gives the next of its cells, if more follow.
   */
  next_cell_line?: number;
  /**
   * Of a PDF: each page behind a line such as `[Page 2]`.
   */
  text?: string;
  total_pages?: number;
  /**
   * The first and the last page shown.
   *
   * @minItems 2
   * @maxItems 2
   */
  pages_shown?: [number, number];
  /**
   * The page that reads on, if more of those that were asked for follow.
   */
  next_page?: number;
  /**
   * An image's or a PDF's bytes, in base64.
   */
  data?: string;
  /**
   * `workspace`, `repository`, `web`, `web_synthesis` or `memory`.
   */
  source_type: string;
  /**
   * `workspace` or `untrusted`.
   */
  trust_level: string;
}
/* */
export interface ShownCell {
  /**
   * From 1.
   */
  cell: number;
  cell_type: CellType;
  id?: string;
  /**
   * The file's line of the first line of `source`.
   */
  line: number;
  source: string;
  /**
   * Cut short, and with the type alone of what is not text.
   */
  outputs?: string;
}
/**
 * Why a call was refused or failed.
 */
export interface Failure {
  error: string;
  error_type: ErrorType;
  code: Code;
  /**
   * The file that the failure is about.
   */
  file_path?: string;
  rule?: Rule;
  /**
   * Existing paths with a name near the one asked for.
   */
  suggestions?: string[];
  /**
   * How many matches there were.
   */
  found?: number;
  /**
   * The lines of the first matches.
   */
  lines?: number[];
  closest?: Closest;
  /**
   * How long until a rate limit lets the call through.
   */
  retry_after_ms?: number;
  /**
   * One for each edit that was tried.
   */
  edit_results?: EditOutcome[];
  edits_successful?: number;
  edits_failed?: number;
}
/**
 * The rule that made a decision.
 */
export interface Rule {
  tier: Tier;
  pattern: string;
  /**
   * `built-in`, a setting, or a rule file with its line.
   */
  source: string;
}
/**
 * The text that is most like one that was not found.
 */
export interface Closest {
  /**
   * The line where it starts.
   */
  line: number;
  text: string;
  difference: FirstDifference;
}
/**
 * The first character in which the file differs from what was sent.
 */
export interface FirstDifference {
  line: number;
  column: number;
  /**
   * Empty where that text has ended.
   */
  sent: string;
  /**
   * Empty where the file has ended.
   */
  in_file: string;
}
/* */
export interface EditOutcome {
  success: boolean;
  /**
   * How often its `old_string` matched.
   */
  occurrences: number;
  error?: string;
}
/* */
export interface WriteResult {
  file_path: string;
  is_new_file: boolean;
  bytes_written: number;
}
/* */
export interface EditResult {
  file_path: string;
  is_new_file: boolean;
  replacements_made: number;
}
/* */
export interface MultiEditResult {
  file_path: string;
  is_new_file: boolean;
  /**
   * One for each edit that was tried.
   */
  edit_results: EditOutcome[];
  edits_successful: number;
  edits_failed: number;
}
/* */
export interface NotebookResult {
  file_path: string;
  action: CellAction;
  /**
   * The cell's number.
   */
  cell: number;
  total_cells: number;
}
/* */
export interface FilesResult {
  /**
   * Each with its `file_path`, its `action` (`create`, `update`, `delete` or `move`), and for a
   * move `from`.
   */
  files: ChangedFile[];
}
/* */
export interface ChangedFile {
  file_path: string;
  action: Action;
  /**
   * Where a moved file was.
   */
  from?: string;
}
/* */
export interface ReplaceResult {
  /**
   * The number of matches.
   */
  found: number;
  /**
   * Each with its `file_path` and number of `replacements`.
   */
  files: FileMatches[];
  /**
   * Whether this was only a preview.
   */
  preview: boolean;
  diff?: string;
  skipped: Skipped;
  /**
   * In a preview: the first secret files that were skipped, whatever they hold.
   */
  secret_files?: string[];
}
/* */
export interface FileMatches {
  file_path: string;
  replacements: number;
}
/**
 * How many entries were left out, by reason. A folder counts once, whatever it holds.
 */
export interface Skipped {
  secret: number;
  denied: number;
  ignored: number;
  binary: number;
  too_large: number;
  symlink: number;
  unreadable: number;
}
/* */
export interface DeleteResult {
  /**
   * As for `patch`.
   */
  files: ChangedFile[];
}
/* */
export interface EnvResult {
  file_path: string;
  /**
   * In the order of the file, as it is after any change.
   */
  variables: EnvVariable[];
  is_new_file: boolean;
}
/* */
export interface EnvVariable {
  name: string;
  line: number;
  is_empty: boolean;
}
/* */
export interface RunResult {
  /**
   * 137 for a command that was ended.
   */
  exit_code: number;
  /**
   * Standard output and standard error together.
   */
  output: string;
  /**
   * Whether the middle of the output is only in the log.
   */
  truncated: boolean;
  timed_out: boolean;
  /**
   * The path under which `read` and `grep` give the output, to this session.
   */
  log: string;
  /**
   * The unignored files that it changed.
   */
  files: ChangedFile[];
}
/* */
export interface OwnChangesResult {
  /**
   * The oldest first, each with `change_id`, `tool`, `files` and `undone`.
   */
  changes: OwnChange[];
  /**
   * What the changes that stand come to, without what others did between them.
   */
  diff?: string;
}
/* */
export interface OwnChange {
  change_id: string;
  tool: string;
  files: ChangedFile[];
  undone: boolean;
}
/* */
export interface UndoResult {
  /**
   * The ids of the changes that were taken back.
   */
  undone: string[];
  /**
   * As for `patch`.
   */
  files: ChangedFile[];
}
/* */
export interface LsResult {
  /**
   * The folder that was listed.
   */
  path: string;
  /**
   * Each with its `name` from that folder, its `type`, a file's `size`, and `access: "secret"` for a secret file.
   */
  entries: LsEntry[];
  /**
   * How many names that start with a dot were left out, apart from secret files.
   */
  hidden: number;
  /**
   * Whether there may be more than is shown.
   */
  truncated: boolean;
  skipped: Skipped;
}
/* */
export interface LsEntry {
  name: string;
  type: EntryType;
  size?: number;
  access?: string;
}
/* */
export interface GlobResult {
  /**
   * The paths.
   */
  matches: string[];
  /**
   * Whether there may be more than is shown.
   */
  truncated: boolean;
  skipped: Skipped;
  /**
   * `workspace`, `repository`, `web`, `web_synthesis` or `memory`.
   */
  source_type: string;
  /**
   * `workspace` or `untrusted`.
   */
  trust_level: string;
}
/* */
export interface GrepResult {
  /**
   * With `output: "lines"`: each with `file_path`, `line` and `text`, a notebook's `cell`, and `before` and `after` if there is `context`.
   */
  matches?: Match[];
  /**
   * With `output: "files"`.
   */
  files?: string[];
  /**
   * With `output: "count"`: the number of matching lines.
   */
  total_matches?: number;
  /**
   * With `output: "count"`: one page of the files, each with its `file_path` and `count`.
   */
  counts?: FileCount[];
  /**
   * The first of the files that were skipped for their size. One that is named as `path` is searched.
   */
  large_files?: string[];
  /**
   * Says why, if `path` is a file that was not searched.
   */
  not_searched?: string;
  /**
   * The `offset` of the next page, if there is one.
   */
  next_offset?: number;
  /**
   * Whether there may be more than is shown.
   */
  truncated: boolean;
  skipped: Skipped;
  /**
   * `workspace`, `repository`, `web`, `web_synthesis` or `memory`.
   */
  source_type: string;
  /**
   * `workspace` or `untrusted`.
   */
  trust_level: string;
}
/* */
export interface Match {
  file_path: string;
  line: number;
  cell?: number;
  /**
   * In the editor: where in `text` the match is, in UTF-16 units.
   *
   * @minItems 2
   * @maxItems 2
   */
  span?: [number, number];
  text: string;
  before?: string[];
  after?: string[];
}
/* */
export interface FileCount {
  file_path: string;
  count: number;
}
/* */
export interface IndexResult {
  files_indexed: number;
  symbols_indexed: number;
  /**
   * A repository's commit.
   */
  commit?: string;
  /**
   * Whether there may be more than is shown.
   */
  truncated: boolean;
  skipped: Skipped;
}
/* */
export interface OutlineResult {
  path: string;
  /**
   * Of a file: each with `id`, `name`, `kind`, `signature`, `summary`, `line`, `end_line` and its own `symbols`.
   */
  symbols?: Described[];
  /**
   * Of a folder: each with `name`, its counts of `files` and `symbols`, and a file's `language` or a folder's `children`.
   */
  tree?: Branch[];
  /**
   * Of a folder: the number of files in each language.
   */
  languages?: {
    [k: string]: number;
  };
  truncated: boolean;
  /**
   * Set if the index is still being built, so that this answers from a part of the files.
   */
  is_indexing?: boolean;
  /**
   * `workspace`, `repository`, `web`, `web_synthesis` or `memory`.
   */
  source_type: string;
  /**
   * `workspace` or `untrusted`.
   */
  trust_level: string;
}
/* */
export interface Described {
  id: string;
  name: string;
  kind: SymbolKind;
  signature: string;
  /**
   * The first line of its docs.
   */
  summary?: string;
  file_path: string;
  line: number;
  end_line: number;
  /**
   * Its whole lines, with any decorators and the `context` around them, from `source_line`.
   */
  source?: string;
  source_line?: number;
  symbols?: Described[];
}
/* */
export interface Branch {
  name: string;
  files: number;
  symbols: number;
  language?: string;
  children?: Branch[];
}
/* */
export interface SymbolsResult {
  /**
   * Each with `id`, `name`, `kind`, `signature`, `summary`, `file_path`, `line` and `end_line`; from `symbol` also `source`.
   */
  symbols: Described[];
  truncated: boolean;
  /**
   * Set if the index is still being built, so that this answers from a part of the files.
   */
  is_indexing?: boolean;
  /**
   * If no symbol has the very name that was asked for: the counts of what is not in the index.
   */
  not_indexed?: string[];
  /**
   * `workspace`, `repository`, `web`, `web_synthesis` or `memory`.
   */
  source_type: string;
  /**
   * `workspace` or `untrusted`.
   */
  trust_level: string;
}
/* */
export interface ReferencesResult {
  name: string;
  /**
   * Each line with `file_path`, `line`, `text` and the id of the `symbol` that it is in.
   */
  references: Reference[];
  /**
   * Whether a language server gave them. If not, they are all identifiers of that name.
   */
  exact: boolean;
  /**
   * Whether there may be more.
   */
  truncated: boolean;
}
/* */
export interface Reference {
  file_path: string;
  line: number;
  text: string;
  symbol?: string;
}
/* */
export interface RenameResult {
  old_name: string;
  new_name: string;
  /**
   * The number of places.
   */
  replacements_made: number;
  /**
   * As for `patch`.
   */
  files: ChangedFile[];
}
/* */
export interface FetchResult {
  /**
   * Where the page was, after redirects.
   */
  url: string;
  content: string;
  /**
   * The number of the first line of `content`.
   */
  start_line: number;
  total_lines: number;
  truncated: boolean;
  next_line?: number;
  removed: Removed;
  /**
   * `workspace`, `repository`, `web`, `web_synthesis` or `memory`.
   */
  source_type: string;
  /**
   * `workspace` or `untrusted`.
   */
  trust_level: string;
}
/**
 * What a reader would not have seen.
 */
export interface Removed {
  scripts: number;
  comments: number;
  attributes: number;
  hidden: number;
  characters: number;
}
/* */
export interface ResearchResult {
  /**
   * It cites `sources` by their number, and ends with their list.
   */
  answer: string;
  sources: string[];
  /**
   * `workspace`, `repository`, `web`, `web_synthesis` or `memory`.
   */
  source_type: string;
  /**
   * `workspace` or `untrusted`.
   */
  trust_level: string;
}
/* */
export interface RememberResult {
  id: string;
  status: FactStatus;
}
/* */
export interface RecallResult {
  /**
   * The best first, each with `id`, `subject`, `relation`, `object`, `status` and `source`.
   */
  facts: Fact[];
  /**
   * `workspace`, `repository`, `web`, `web_synthesis` or `memory`.
   */
  source_type: string;
  /**
   * `workspace` or `untrusted`.
   */
  trust_level: string;
}
/* */
export interface Fact {
  id: string;
  subject: string;
  relation: string;
  object: string;
  status: FactStatus;
  source: FactSource;
}
/* */
export interface FactSource {
  session: string;
  time: string;
  /**
   * Where the untrusted content came from that the session had taken in.
   */
  tainted_by: string[];
}
/* */
export interface CheckResult {
  paths: Verdict[];
}
/* */
export interface Verdict {
  path: string;
  can_read: boolean;
  can_write: boolean;
  is_folder: boolean;
  /**
   * In words, with the rule.
   */
  summary: string;
  rule?: Rule;
  /**
   * For the editor to open.
   */
  absolute_path?: string;
  /**
   * What the setting `allow` would have to be for agents to use this path.
   */
  allow?: string[];
}
/* */
export interface RestrictResult {
  /**
   * The rule file.
   */
  file_path: string;
  pattern: string;
  /**
   * What the setting `allow` has to become, where it would keep the path open.
   */
  allow?: string[];
}
/* */
export interface UnrestrictResult {
  message: string;
  /**
   * What the setting `allow` has to become, where no line of the path's own hides it.
   */
  allow?: string[];
}
/* */
export interface ReviewRulesResult {
  problems: RuleProblem[];
}
/* */
export interface RuleProblem {
  /**
   * From 1.
   */
  line: number;
  message: string;
}
/* */
export interface ChangesResult {
  /**
   * The newest first.
   */
  changes: JournalEntry[];
}
/**
 * Who made a change, when, and why.
 */
export interface JournalEntry {
  change_id: string;
  time: string;
  tool: string;
  author?: string;
  explanation?: string;
  files: ChangedFile[];
  is_undone: boolean;
  /**
   * Whether it takes something back, so that to undo it is to redo that.
   */
  is_undo: boolean;
}
/* */
export interface DiffResult {
  diff: string;
}
/* */
export interface ReviewResult {
  files: ReviewedFile[];
}
/* */
export interface ReviewedFile {
  file_path: string;
  action: Action;
  /**
   * Where a moved file was.
   */
  from?: string;
  /**
   * As the editor spells it.
   */
  absolute_path: string;
  /**
   * These two name it, as it was listed, in a decision.
   */
  key: string;
  newest: string;
  /**
   * The oldest first.
   */
  changes: Authorship[];
  /**
   * What has changed that its lines do not show.
   */
  remark?: string;
  /**
   * How many lines are added and removed. Absent if it has none to compare.
   *
   * @minItems 2
   * @maxItems 2
   */
  lines?: [number, number];
  hunks?: ReviewedHunk[];
  /**
   * Its text without the agents' changes, unmasked.
   */
  base?: string;
}
/**
 * Who made a change, when, and why.
 */
export interface Authorship {
  change_id: string;
  time: string;
  tool: string;
  author?: string;
  explanation?: string;
}
/* */
export interface ReviewedHunk {
  id: string;
  /**
   * From 1. Where nothing is added, the line that follows what was removed.
   */
  line: number;
  added: number;
  /**
   * The lines that it took away.
   */
  removed: string;
}
/**
 * The result of a command that has only a sentence to say.
 */
export interface Done {
  message: string;
}
/* */
export interface AuditResult {
  /**
   * The oldest first.
   */
  records: {
    [k: string]: unknown;
  }[];
  /**
   * One for each record.
   */
  in_words: InWords[];
}
/* */
export interface InWords {
  text: string;
  is_refusal: boolean;
}
/* */
export interface StatusResult {
  is_paused: boolean;
  /**
   * From the setting `grants` and from `--allow`.
   */
  standing: string[];
  sessions: SessionStatus[];
  /**
   * Differs once any process has made or kept a change.
   */
  revision: string;
}
/* */
export interface SessionStatus {
  session: string;
  grants: string[];
  /**
   * Where its untrusted content came from.
   */
  tainted_by: string[];
}
/* */
export interface IndexesResult {
  /**
   * Whether the workspace has a stored index.
   */
  has_workspace: boolean;
  /**
   * How many of its files the latest refresh has got through.
   */
  progress: number;
  repositories: Repository[];
}
/* */
export interface Repository {
  version: number;
  repo: string;
  reference: string;
  commit: string;
  /**
   * The folder of its files, in the folder of indexes.
   */
  files: string;
}
/* */
export interface MemoryResult {
  /**
   * The newest first.
   */
  facts: Fact[];
}
/* */
export interface ToolsResult {
  tools: OfferedTool[];
}
/* */
export interface OfferedTool {
  name: string;
  title: string;
  description: string;
  needs: TokenScope[];
  /**
   * Whether a call can reach beyond the machine.
   */
  reaches_out: boolean;
  input_schema: Record<string, unknown>;
  /**
   * If it was asked for.
   */
  result_schema?: Record<string, unknown>;
}
/* */
export interface TextResult {
  text: string;
}
/* */
export interface Screened {
  /**
   * Each is to be drawn as Markdown of its own. More text only ever adds to them.
   */
  parts: MarkdownPart[];
}
/* */
export interface MarkdownPart {
  text: string;
  is_code: boolean;
}
/**
 * An image for a model.
 */
export interface Picture {
  mime_type: string;
  /**
   * In base64.
   */
  data: string;
}
/* */
export interface NewToken {
  id: string;
  /**
   * Shown this once.
   */
  token: string;
  expires?: string;
}
/* */
export interface TokensResult {
  tokens: ListedToken[];
}
/* */
export interface ListedToken {
  id: string;
  name: string;
  state: TokenState;
  scopes: TokenScope[];
  created: string;
  expires?: string;
}
/* */
export interface StateResult {
  projects: StoredProject[];
}
/* */
export interface StoredProject {
  id: string;
  /**
   * Its top. Absent if nothing that is stored names it.
   */
  path?: string;
  /**
   * Whether that folder is there now.
   */
  exists: boolean;
  bytes: number;
  /**
   * Whether a change to it is under way, or was interrupted and waits for recovery.
   */
  has_pending_change: boolean;
}
/* */
export interface HookResult {
  /**
   * What to print for the host. It is empty if there is no objection.
   */
  reply: string;
}
/* */
export interface SetupResult {
  files: ChangedFile[];
  diff: string;
  /**
   * What the user has to do or know before it binds.
   */
  conditions: string[];
}
/* */
export interface DoctorResult {
  findings: Finding[];
  has_fault: boolean;
}
/* */
export interface Finding {
  about: string;
  state: FindingState;
  text: string;
}
/* */
export interface Reply {
  /**
   * The tool that was called, if the request named one.
   */
  tool?: string;
  explanation?: Clean;
  result: ToolResult;
  /**
   * What a model is shown, if the door asked for it, in parts that a chat passes on whole.
   */
  text: string[];
  /**
   * In the editor, a failure's message as the user is to read it.
   */
  error_for_user?: string;
  /**
   * What a model is shown after that text.
   */
  images?: Picture[];
  /**
   * Whether the caller is to get that text without the result's fields.
   */
  is_text_alone?: boolean;
}
/**
 * Put this request to the user.
 */
export interface Approve {
  request: ApprovalRequest;
  /**
   * After this long, answer `late`.
   */
  patience_ms: number;
}
/**
 * Something that waits for the user.
 */
export interface ApprovalRequest {
  /**
   * Completes "An agent wants to …".
   */
  wish: string;
  /**
   * Why this needs a closer look.
   */
  cautions: string[];
  files: RequestedFile[];
  diff: string;
  /**
   * The whole of a command, with its invisible characters spelled out.
   */
  command?: string;
  explanation?: Clean;
  offers: Offer[];
  /**
   * Stands for exactly what is asked. The answer has to repeat it.
   */
  hash: string;
}
/* */
export interface RequestedFile {
  file_path: string;
  action: Action;
  /**
   * Where a moved file was.
   */
  from?: string;
  /**
   * The file that the bytes land in, if `file_path` goes through a link.
   */
  through_link_to?: string;
  /**
   * The whole text before and after, for a diff editor.
   *
   * @minItems 2
   * @maxItems 2
   */
  texts?: [string, string];
  /**
   * Where those texts differ.
   */
  hunks: Hunk[];
  /**
   * Its part of the request's diff.
   */
  diff: string;
  /**
   * As the editor spells it.
   */
  absolute_path: string;
  /**
   * Whether the rest can be allowed without it, and without any one of its hunks.
   */
  can_untick: boolean;
  can_untick_hunks: boolean;
}
/**
 * Differences that lie close together, with the unchanged lines around and between them.
 */
export interface Hunk {
  old_lines: LineSpan;
  new_lines: LineSpan;
  /**
   * In a notebook that is compared by cells, the one that its first difference is in.
   */
  cell?: number;
}
/* */
export interface LineSpan {
  /**
   * From 1.
   */
  start: number;
  count: number;
}
/**
 * A way to say yes.
 */
export interface Offer {
  choice: Choice;
  label: string;
}
/**
 * Make all of these edits, without saving, or none and answer `failed`.
 */
export interface TypeInto {
  documents: Typing[];
}
/**
 * Edits to one document, if it is still at `version`.
 */
export interface Typing {
  path: string;
  version: number;
  edits: TypedEdit[];
}
/**
 * Offsets count UTF-16 units.
 */
export interface TypedEdit {
  start: number;
  end: number;
  text: string;
}
/**
 * Answer with the errors that the editor newly reports in these files.
 */
export interface Diagnose {
  paths: string[];
  patience_ms: number;
}
/**
 * Answer with the token of the user's GitHub sign-in in the editor.
 */
export interface SignIn {}
/**
 * Have a model without tools answer these messages.
 */
export interface Compose {
  messages: string[];
}
/**
 * Look up the addresses of a host's name.
 */
export interface Resolve {
  name: string;
  patience_ms: number;
}
/**
 * Send a GET, and follow no redirect.
 */
export interface HttpRequest {
  url: string;
  proxy?: string;
  /**
   * Without a proxy, connect to one of these and no other.
   */
  addresses: string[];
  headers: [string, string][];
  /**
   * After decompression. Stop reading past this.
   */
  max_bytes: number;
  /**
   * Trust the system's certificates as well as Node's own.
   */
  with_system_certificates: boolean;
  patience_ms: number;
}
/**
 * Start these jobs, and answer with the first of the call's jobs to finish.
 */
export interface Work {
  orders: Order[];
  /**
   * After this long, answer `late`.
   */
  patience_ms: number;
}
/**
 * A job for a worker.
 */
export interface Order {
  id: number;
  /**
   * Whether the worker needs its parser for it.
   */
  parses: boolean;
  bytes: Uint8Array;
}
/**
 * Let this much time pass. Other calls are served meanwhile.
 */
export interface Wait {
  milliseconds: number;
}
/**
 * Describe the account that Cordon runs under.
 */
export interface Describe {}
/**
 * Start this, with an empty standard input. Its descriptor 3 takes a line that lets the command
 * begin, and then gives one. Over 4 it may hand back listening sockets, and on 5 it may name in JSON
 * the `child-pid` whose death ends all of its processes.
 */
export interface Launch {
  program: string;
  args: string[];
  environment: {
    [k: string]: string;
  };
  cwd: string;
  /**
   * Where the connections to a handed-back socket are meant to go, by its port. Any other socket
   * is the proxy's.
   */
  forwards: Forward[];
}
/* */
export interface Forward {
  port: number;
  url: string;
}
/**
 * Answer once the program has ended, wants to connect or has written much, or else after
 * `patience_ms`. The first of these lets the command begin.
 */
export interface Follow {
  /**
   * Kill all of its processes first.
   */
  stop: boolean;
  /**
   * Masked output, for whoever watches the call.
   */
  shown: string;
  clearances: Clearance[];
  patience_ms: number;
}
/**
 * Holds for all of the program's connections to one place.
 */
export interface Clearance {
  url: string;
  route?: Route;
}
/**
 * The way to a host.
 */
export interface Route {
  proxy?: string;
  /**
   * Without a proxy, connect to one of these and no other.
   */
  addresses: string[];
}
/**
 * Run this outside any sandbox, with these variables on top of the user's, and give it `input`.
 */
export interface Execute {
  words: string[];
  variables: {
    [k: string]: string;
  };
  cwd: string;
  input: string;
  patience_ms: number;
}
/**
 * Give the text of these pages, and stop after the one that brings it past `most_chars`. Answer
 * `late` if that takes more time or memory than this.
 */
export interface ReadPdf {
  bytes: Uint8Array;
  first_page: number;
  last_page: number;
  most_chars: number;
  patience_ms: number;
  most_memory_bytes: number;
}
/**
 * Answer with the references to what is at this place, or with the edits that give it `new_name`.
 * Change nothing.
 */
export interface Lookup {
  path: string;
  at: Point;
  new_name?: string;
  /**
   * Files that hold the name. A server knows a project once one of its files is open.
   */
  holders: string[];
  patience_ms: number;
}
/**
 * What every successful change adds to its tool's result.
 */
export interface Changed {
  change_id: string;
  /**
   * A unified diff.
   */
  diff: string;
  /**
   * What the editor newly reports in the changed files.
   */
  new_errors?: Problem[];
  left_out?: LeftOut;
  /**
   * Takes the place of a tool's own list.
   */
  files?: ChangedFile[];
}
/**
 * What the agent asked for and did not get.
 */
export interface LeftOut {
  /**
   * The files that were left out, wholly or in part.
   */
  files: ChangedFile[];
  /**
   * From the files as they now are to what was asked for.
   */
  diff: string;
}
/* */
export interface CommandArgs {
  check: {
    paths: string[];
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  restrict: {
    path: string;
    /**
     * Otherwise it is hidden.
     */
    read_only?: boolean;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  unrestrict: {
    path: string;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  review_rules: {
    path: string;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  changes: {
    most?: number;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  undo: {
    change_id?: string;
    /**
     * Also undo every later change.
     */
    since?: boolean;
    /**
     * Several changes, in place of `change_id`. Those that are already undone are passed over.
     */
    change_ids?: string[];
    /**
     * Answers in a chat, the newest first. The first of which anything stands is undone.
     */
    turns?: string[];
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  change_diff: {
    change_id: string;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  review: {
    /**
     * Only this file, with its hunks and its base.
     */
    path?: string;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  review_diff: Record<string, never>;
  keep: {
    files: {
      key: string;
      newest: string;
      /**
       * The id of one hunk. The default is the whole file.
       */
      hunk?: string;
    }[];
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  revert: {
    files: {
      key: string;
      newest: string;
      /**
       * The id of one hunk. The default is the whole file.
       */
      hunk?: string;
    }[];
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  note_lost: {
    tool: string;
    /**
     * What the call was about.
     */
    subject: string;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  audit_list: {
    most?: number;
    /**
     * Only the records of this tool.
     */
    tool?: string;
    /**
     * Only those that were refused, or only the others.
     */
    refused?: boolean;
    /**
     * Only those whose words hold this, in any letter case.
     */
    text?: string;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  audit_verify: Record<string, never>;
  status: Record<string, never>;
  revoke: {
    session: string;
    /**
     * As `status` lists it.
     */
    grant: string;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  pause: {
    is_paused: boolean;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  index: {
    /**
     * Only this folder.
     */
    path?: string;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  indexes: Record<string, never>;
  index_remove: {
    /**
     * Otherwise the workspace's.
     */
    repository?: string;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  clear_taint: {
    session: string;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  memory_list: Record<string, never>;
  memory_review: {
    id: string;
    /**
     * Otherwise the fact is forgotten.
     */
    promote: boolean;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  tools: {
    with_results?: boolean;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  prompt: {
    text: string;
    /**
     * Whether more of the text is to come.
     */
    is_partial?: boolean;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  screen: {
    text: string;
    /**
     * Whether more of the text is to come.
     */
    is_partial?: boolean;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  fit_image: {
    data: string;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  token_create: {
    name?: string;
    /**
     * How long it lasts, such as `30d`. The default is until it is revoked.
     */
    expires?: string;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  token_list: Record<string, never>;
  token_rotate: {
    id: string;
    /**
     * How long the old text goes on working. The default is `1h`.
     */
    grace?: string;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  token_grant: {
    id: string;
    /**
     * `write`, `run`, `network` or `memory`.
     */
    scope?: string;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  token_revoke: {
    id: string;
    /**
     * `write`, `run`, `network` or `memory`.
     */
    scope?: string;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  state_list: Record<string, never>;
  state_remove: {
    /**
     * Its id, or the absolute path of its top.
     */
    project: string;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  chores: Record<string, never>;
  /**
   * The request's headers.
   */
  gate: {
    host?: string;
    origin?: string;
    authorization?: string;
    /**
     * How long the body is said or found to be.
     */
    bytes: number;
    /**
     * The token that began the protocol session which the request names.
     */
    session_of?: string;
    /**
     * Whether it answers a question that is not open.
     */
    is_unasked?: boolean;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  hook: {
    host: string;
    /**
     * The host's event.
     */
    text: string;
    /**
     * What `~` stands for.
     */
    user_folder: string;
    /**
     * Deny all of the host's own file and shell tools.
     */
    strict?: boolean;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  setup: {
    host: string;
    /**
     * The words that start Cordon's command line.
     */
    program: string[];
    /**
     * Further options for the server and the hook.
     */
    options?: string[];
    /**
     * The state folder, if it has been moved.
     */
    home?: string;
    /**
     * Turn the agent's own file and shell tools off.
     */
    strict?: boolean;
    remove?: boolean;
    /**
     * Only say what would change.
     */
    preview?: boolean;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
  doctor: {
    /**
     * The default is each that is set up.
     */
    host?: string;
    /**
     * Why, for the user.
     */
    explanation?: string;
  };
}

export interface ToolOutputs {
  read: ReadOutput;
  write: WriteResult & Partial<Changed>;
  edit: EditResult & Partial<Changed>;
  multiedit: MultiEditResult & Partial<Changed>;
  notebook: NotebookResult & Partial<Changed>;
  patch: FilesResult & Partial<Changed>;
  replace: ReplaceResult & Partial<Changed>;
  move: FilesResult & Partial<Changed>;
  delete: DeleteResult & Partial<Changed>;
  env: EnvResult & Partial<Changed>;
  run: RunResult;
  changes: OwnChangesResult;
  undo: UndoResult & Partial<Changed>;
  ls: LsResult;
  glob: GlobResult;
  grep: GrepResult;
  index: IndexResult;
  outline: OutlineResult;
  symbols: SymbolsResult;
  symbol: SymbolsResult;
  references: ReferencesResult;
  rename: RenameResult & Partial<Changed>;
  fetch: FetchResult;
  research: ResearchResult;
  remember: RememberResult;
  recall: RecallResult;
}

export type ToolName = keyof ToolArgs;

export type ToolResult<T extends ToolName = ToolName> = { warnings?: string[] } & (
  | ({ success: true } & ToolOutputs[T])
  | ({ success: false } & Failure)
);

export interface CommandOutputs {
  check: CheckResult;
  restrict: RestrictResult & Partial<Changed>;
  unrestrict: UnrestrictResult & Partial<Changed>;
  review_rules: ReviewRulesResult;
  changes: ChangesResult;
  undo: UndoResult & Partial<Changed>;
  change_diff: DiffResult;
  review: ReviewResult;
  review_diff: DiffResult;
  keep: Done & Partial<Changed>;
  revert: UndoResult & Partial<Changed>;
  note_lost: Done;
  audit_list: AuditResult;
  audit_verify: Done;
  status: StatusResult;
  revoke: Done & Partial<Changed>;
  pause: Done & Partial<Changed>;
  index: IndexResult;
  indexes: IndexesResult;
  index_remove: Done & Partial<Changed>;
  clear_taint: Done & Partial<Changed>;
  memory_list: MemoryResult;
  memory_review: Done;
  tools: ToolsResult;
  prompt: TextResult;
  screen: Screened;
  fit_image: Picture;
  token_create: NewToken & Partial<Changed>;
  token_list: TokensResult;
  token_rotate: NewToken & Partial<Changed>;
  token_grant: Done & Partial<Changed>;
  token_revoke: Done & Partial<Changed>;
  state_list: StateResult;
  state_remove: Done & Partial<Changed>;
  chores: Done;
  gate: GateResult;
  hook: HookResult;
  setup: SetupResult & Partial<Changed>;
  doctor: DoctorResult;
}

export type CommandName = keyof CommandArgs;

export type CommandResult<T extends CommandName = CommandName> = { warnings?: string[] } & (
  | ({ success: true } & CommandOutputs[T])
  | ({ success: false } & Failure)
);
