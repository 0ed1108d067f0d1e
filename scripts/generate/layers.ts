/**
 * The layers of the code, from the top down. A module may import only from layers below its own.
 */

export interface Module {
  name: string;
  job: string;
}

export type Layers = Module[][];

/** The modules of `rust-core/src`. */
export const CORE_LAYERS: Layers = [
  [{ name: "wasm", job: "The core and the host as JavaScript sees them" }],
  [
    { name: "manifest", job: "The core's description of itself" },
    { name: "worker", job: "Runs each kind of job, on a worker's thread" },
  ],
  [{ name: "session", job: "The one way in: takes each call through the stages" }],
  [{ name: "commands", job: "The user's own commands, which no agent's call can reach" }],
  [{ name: "tools", job: "One module a tool: arguments, result, description and plan" }],
  [{ name: "toolkit", job: "The `Tool` trait, plans, capabilities and sessions" }],
  [{ name: "meaning", job: "A name's uses, from a language server or by its spelling" }],
  [
    { name: "index", job: "Symbols, their ranking and freshness, and GitHub archives" },
    { name: "sandbox", job: "A command's policy, its patrol, and what it changed" },
    { name: "undo", job: "Plans the reverse of journalled changes" },
    { name: "review", job: "What agents have changed and the user has not kept" },
  ],
  [
    { name: "web", job: "The address rule, proxies, fetching, and HTML as safe text" },
    { name: "hosts", job: "Other agents' hook events and configuration files" },
    { name: "stream", job: "Windows and searches of a file that is too large to load" },
    { name: "media", job: "Images scaled for a model, and the text of PDFs" },
  ],
  [
    { name: "search", job: "The one walk, patterns, and the sketches that spare a read" },
    { name: "guard", job: "Permissions, grants, taint, fences, rates and the outbound check" },
    { name: "store", job: "The state folder: locks, journals, writing, recovery and logs" },
  ],
  [{ name: "change", job: "The `ChangeSet`, its hunks, and the tree that plans one in steps" }],
  [{ name: "workspace", job: "Roots, projects and rules. Only it makes a checked path" }],
  [{ name: "text", job: "The one `View` of a file: masking, matching, splicing and diffs" }],
  [
    { name: "settings", job: "Each setting, defined once" },
    { name: "work", job: "A way to hand out jobs, of no particular kind" },
  ],
  [{ name: "error", job: "The codes, and what a failure carries" }],
  [
    { name: "host", job: "The system calls, the parser and cancellation, as a trait" },
    { name: "question", job: "A question to a door, paired with its answer" },
    { name: "field", job: "The types that tell the guards what a text is" },
  ],
];

/** The folders of `extension/src`. */
export const DOOR_LAYERS: Layers = [
  [
    { name: "vscode", job: "Tools, chat, panel and commands in the editor" },
    { name: "cli", job: "The command line and the hook" },
  ],
  [
    { name: "mcp", job: "MCP on stdio and HTTP" },
    { name: "agent", job: "The loop between a model and the tools" },
  ],
  [{ name: "engine", job: "Loads the core, makes its system calls, and drives its steps" }],
  [{ name: "generated", job: "The core's types and names" }],
];

/** Fills in each `<!-- NAME layers -->…<!-- / -->` of the architecture page. */
export function withLayers(page: string): string {
  return page.replace(/<!-- (core|door) layers -->[^]*?<!-- \/ -->/g, (_, name: string) => {
    const layers = name === "core" ? CORE_LAYERS : DOOR_LAYERS;
    return `<!-- ${name} layers -->\n${table(layers)}<!-- / -->`;
  });
}

function table(layers: Layers): string {
  const rows = layers.flatMap((modules, index) =>
    modules.map(({ name, job }) => `| ${layers.length - index} | \`${name}\` | ${job} |\n`),
  );
  return `| Layer | Module | Job |\n|---|---|---|\n${rows.join("")}`;
}
