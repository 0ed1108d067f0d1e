/** `--help`, for all commands and for each. */

import { HOSTS } from "../generated/names.js";
import { styled } from "./terminal.js";

interface Topic {
  usage: string;
  summary: string;
  details?: string;
  examples: string[];
}

const TOPICS: Record<string, Topic> = {
  setup: {
    usage: "setup HOST",
    summary: `Add Cordon's server and hook to an agent: ${HOSTS.join(", ")}`,
    details:
      "It shows the change first, and in a terminal asks. " +
      `--allow and --set are passed on to the agent's Cordon.
  --strict           Recommended: turn its own file and shell tools off, so that Cordon's stand in
  --remove           Take Cordon's entries out again
  --dry-run          Only show the change
  -y, --yes          Do not ask`,
    examples: [
      "cordon setup claude --strict --allow 'write:src/**'",
      "cordon setup gemini --remove",
    ],
  },
  doctor: {
    usage: "doctor [HOST]",
    summary: "Try each set-up and the sandbox, and say what is guarded and what is not",
    details: "It exits with 1 on a fault.",
    examples: ["cordon doctor", "cordon doctor codex"],
  },
  mcp: {
    usage: "mcp [--http [PORT]]",
    summary: "Serve the tools over MCP: on stdio, or on 127.0.0.1",
    details:
      "Over HTTP each request needs a token. " +
      "Without PORT a free one is taken, and the URL is printed.\n" +
      "  --results FORM     text, or both to add each result's fields (default: text for a known agent)\n" +
      "  --follow-worktree  If started in a git worktree of --root, work in that",
    examples: ["cordon mcp --root ~/project", "cordon mcp --http 7410 --allow write"],
  },
  hook: {
    usage: "hook --host HOST",
    summary: "Judge a call to an agent's own tool, given on stdin",
    details: "  --strict           Deny all of its file and shell tools",
    examples: [
      `echo '{"tool_name": "Read", "tool_input": {"file_path": ".env"}}' | ` +
        "cordon hook --host claude",
    ],
  },
  call: {
    usage: "call",
    summary: 'Serve one {"tool": …, "args": {…}} a line from stdin',
    details: "  --format FORMAT    json (default), or text to print what a model is shown",
    examples: [
      `echo '{"tool": "read", "args": {"file_path": "README.md"}}' | cordon call --format text`,
    ],
  },
  run: {
    usage: "run -- COMMAND",
    summary: "Run a command in the sandbox, with its output masked and its changes undoable",
    details:
      "One word is a shell line, and several are a program with its arguments. " +
      "It exits as the command did: 124 if the time ran out, and 125 if it could not be run.\n" +
      "  --timeout SECONDS  End it after so long (default: a day)",
    examples: [
      "cordon run -- ls -l",
      "cordon run -- npm test",
      "cordon run --allow git -- 'git add -A && git commit -m Tidy'",
    ],
  },
  check: {
    usage: "check PATH…",
    summary: "Say what an agent may do with each path, and which rule decides",
    examples: ["cordon check .env src/main.rs"],
  },
  changes: {
    usage: "changes",
    summary: "List the changes that agents have made",
    details: "  --diff             Print all that agents have changed and you have not yet kept",
    examples: ["cordon changes --json", "cordon changes --diff"],
  },
  undo: {
    usage: "undo [ID]",
    summary: "Undo a change, by default the newest that still stands",
    details:
      "An undo is itself undone by its ID.\n" +
      "  --since ID         Undo that change and all later ones, all or none",
    examples: ["cordon undo"],
  },
  audit: {
    usage: "audit list|verify",
    summary: "Print the audit log, or check it",
    details: "The log is a table in a terminal, and JSON lines anywhere else.",
    examples: ["cordon audit list | grep secret_file"],
  },
  token: {
    usage: "token ACTION",
    summary: "Manage the tokens for MCP over HTTP",
    details: `  create [NAME]      Make one that can only read. --expires 30d limits its life
  list               List them
  grant ID SCOPE     Add one scope: write, network, memory or run
  rotate ID          Give it a new text. The old one works for --grace, by default 1h
  revoke ID [SCOPE]  End it at once, or take one scope away`,
    examples: ["cordon token create laptop --expires 30d", "cordon token grant 1f0c9a2e write"],
  },
  memory: {
    usage: "memory ACTION",
    summary: "Review remembered facts: list, promote ID or forget ID",
    examples: ["cordon memory list"],
  },
  state: {
    usage: "state [remove ID]",
    summary: "List what is stored for each project, or remove one's",
    details:
      "A project is named by its id or its path. " +
      "Removing it takes its journal, log, tokens, facts and index for good.\n" +
      "Cordon removes none by itself, since a missing folder may be on a drive that is unplugged.",
    examples: ["cordon state", "cordon state remove ~/old-project"],
  },
  pause: {
    usage: "pause",
    summary: "Refuse every call to Cordon's tools in this project",
    examples: ["cordon pause"],
  },
  resume: { usage: "resume", summary: "Serve them again", examples: ["cordon resume"] },
};

const OPTIONS = `  --root DIR         A workspace folder; repeatable (default: the current folder)
  --allow SCOPE      A standing grant, repeatable: write, 'write:GLOB', read:DIR, fetch:HOST[:PORT],
                     github:OWNER/REPO, memory, env, run, 'run:WORDS', connect:HOST[:PORT], git,
                     write-after-web
  --set KEY=JSON     A setting, such as 'deny=["data/"]'; repeatable
  --json             Print a listing or another result as JSON
  -h, --help         Print this, or a command's own help
  -V, --version      Print the version`;

const FOOTER =
  "Exit status: 0 for success, 1 if a call failed, 2 for wrong usage. " +
  "NO_COLOR turns colours off.\n";

export function help(command = ""): string {
  const topic = Object.hasOwn(TOPICS, command) ? TOPICS[command] : undefined;
  return topic ? commandHelp(topic) : overview();
}

function commandHelp({ usage, summary, details, examples }: Topic): string {
  const description = [`${summary}.`, details].join("\n").trimEnd();
  return page(usage, `${description}\n`, examples);
}

function overview(): string {
  const commands = Object.values(TOPICS).map(
    ({ usage, summary }) => `  ${usage.padEnd(20)} ${summary}`,
  );
  const featured = [TOPICS.setup, TOPICS.check, TOPICS.call];
  const examples = featured.flatMap((topic) => topic?.examples[0] ?? []);
  return page("COMMAND", section("Commands:", commands), examples);
}

function page(usage: string, body: string, examples: string[]): string {
  const exampleLines = examples.map((example) => `  ${example}`);
  return [
    `Usage: cordon ${usage} [OPTIONS]\n`,
    body,
    section("Options:", [OPTIONS]),
    section("Examples:", exampleLines),
    FOOTER,
  ].join("\n");
}

function section(title: string, lines: string[]): string {
  return `${styled("bold", title)}\n${lines.join("\n")}\n`;
}
