/** The reference pages. */

import { type Manifest, referenced, type Schema, type ToolDescription } from "./manifest.js";

const BANNER = "<!-- Generated from the Rust core by `npm run generate`. Do not edit. -->\n";

export function toolsPage({ tools, definitions, codes }: Manifest): string {
  const types = [...new Set(codes.map(([type]) => type))];
  const codesOf = (wanted: string) =>
    inCode(codes.filter(([type]) => type === wanted).map(([, code]) => code));
  return `${BANNER}
# Tools

In VS Code each tool is \`cordon_NAME\`. The descriptions are the ones that a model is given. [Files and text](files.md) explains paths,
encodings and matching.

Arguments may also be in camelCase. \`path\` stands for \`file_path\`, \`offset\` and \`limit\` for \`start_line\` and \`line_count\`, and
\`old_str\` and \`new_str\` for \`old_string\` and \`new_string\`. A \`null\` is an absent argument, and any unknown one is refused.

A result has \`success\`, and may have \`warnings\`. Every successful change also has \`change_id\` and a unified \`diff\`.
${tools.map((tool) => toolSection(tool, definitions)).join("")}
## Errors

${fields("Field", definitions.Failure ?? {})}
${table(
  ["`error_type`", "`code`"],
  types.map((type) => [inCode([type]), codesOf(type)]),
)}`;
}

export function settingsPage({ settings }: Manifest): string {
  const row = ([key, schema]: [string, Schema]) => [
    inCode([key]),
    inCode([JSON.stringify(schema.default)]),
    schema.description ?? "",
  ];
  return `${BANNER}
# Settings

Only the user can set these; a workspace's \`.vscode/settings.json\` cannot, and a misspelt name there stops nothing. Every door reads
\`settings.json\` in Cordon's [state folder](storage.md) before each call. VS Code's user settings (\`cordon.KEY\`) and \`--set KEY=JSON\` go on
top, and replace that file's value for the same key.

\`deny\`, \`readOnly\` and \`disabledTools\` are the *restrictions*. Those in VS Code also bind [every other door](other-agents.md#your-rules-in-vs-code).

| If | Then |
|---|---|
| A setting or a tool's name is unknown, or a value is invalid | All calls stop until it is mended. The message and VS Code's status bar name it. In VS Code, letter case counts |
| The file or \`--set\` repeats a restriction | The lists add up |
| They repeat another key | The last value counts, and you are told |
| A restriction on top leaves out some of the file's list | You are told which entries no longer count |

VS Code tells you once, and a command once as it starts, on standard error. The hook says nothing of it.
In VS Code's own settings file, the editor keeps the last of a repeated key and underlines it.

${table(["Setting", "Default", "Meaning"], Object.entries(settings).map(row))}`;
}

/**
 * Fills in each `<!-- NAME -->…<!-- / -->` of a hand-written page with the core's list of that
 * name.
 */
export function withLists(page: string, { lists }: Manifest): string {
  return page.replace(/<!-- (\w+) -->.*?<!-- \/ -->/g, (_, name: string) => {
    const list = lists[name];
    if (!list) throw new Error(`The core has no list "${name}".`);
    return `<!-- ${name} -->${inCode(list)}<!-- / -->`;
  });
}

function toolSection(
  { name, description, inputSchema, outputSchema }: ToolDescription,
  definitions: Manifest["definitions"],
) {
  const nested = Object.entries(inputSchema.properties ?? {}).flatMap(([argument, { items }]) =>
    items?.properties ? [fields(`In each of \`${argument}\``, items)] : [],
  );
  const tables = [
    fields("Argument", inputSchema),
    ...nested,
    fields("Result", merged(outputSchema, definitions)),
  ];
  return `\n## \`${name}\`\n\n${description}\n\n${tables.join("\n")}`;
}

/** Gives one schema with the fields of every form that a result can take. */
function merged(schema: Schema, definitions: Manifest["definitions"]): Schema {
  const { anyOf, ...own } = definitions[referenced(schema)] ?? schema;
  if (!anyOf) return own;
  const forms = anyOf.map((form) => merged(form, definitions));
  const properties = forms.flatMap((form) => Object.entries(form.properties ?? {}));
  return { properties: Object.fromEntries(properties), required: forms[0]?.required };
}

/** Gives the first of a field's types. A reference without one counts as a string. */
function typeOf({ type, $ref }: Schema): string {
  const [first] = [type].flat();
  return first ?? ($ref ? "string" : "object");
}

function fields(heading: string, { properties = {}, required = [] }: Schema): string {
  const row = ([name, schema]: [string, Schema]) => [
    inCode([name]) + (required.includes(name) ? "" : " (optional)"),
    typeOf(schema),
    schema.description ?? "",
  ];
  return table([heading, "Type", "Meaning"], Object.entries(properties).map(row));
}

function table(head: string[], rows: string[][]): string {
  const escaped = (cell: string) => cell.replaceAll("|", "\\|").replaceAll("\n", " ");
  const line = (cells: string[]) => `| ${cells.map(escaped).join(" | ")} |\n`;
  return [head, head.map(() => "---"), ...rows].map(line).join("");
}

function inCode(words: string[]): string {
  return words.map((word) => `\`${word}\``).join(", ");
}
