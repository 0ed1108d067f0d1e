/** The TypeScript types of everything that crosses from and to the core. */

import { compile, type JSONSchema } from "json-schema-to-typescript";
import { type Manifest, referenced, type ToolDescription } from "./manifest.js";

const BANNER = "// Generated from the Rust core by `npm run generate`. Do not edit.\n";
const PROVENANCE = /( *\*\n)? *\* This interface was referenced by .*\n.*\n/g;
const EMPTY_COMMENT = / *\/\*\*\n *\*\/\n/g;

export async function protocol({ tools, commands, definitions }: Manifest): Promise<string> {
  const all = (properties: Record<string, unknown>) => ({
    type: "object",
    properties,
    required: Object.keys(properties),
  });
  const argumentsOf = (list: ToolDescription[]) =>
    all(Object.fromEntries(list.map(({ name, inputSchema }) => [name, inputSchema])));
  const schema = {
    ...argumentsOf(tools),
    definitions: { ...definitions, CommandArgs: argumentsOf(commands) },
  };
  const schemaWithoutNull = JSON.parse(JSON.stringify(schema, withoutNull)) as JSONSchema;
  const compiled = await compile(schemaWithoutNull, "ToolArgs", {
    bannerComment: BANNER,
    unreachableDefinitions: true,
    additionalProperties: false,
    style: { printWidth: 100 },
  });
  const types = compiled
    .replace(PROVENANCE, "")
    .replace(EMPTY_COMMENT, "")
    .replaceAll(": {};", ": Record<string, never>;");
  return types + results("Tool", tools) + results("Command", commands);
}

function results(kind: string, list: ToolDescription[]): string {
  const output = ({ name, outputSchema, changes }: ToolDescription) =>
    `  ${name}: ${referenced(outputSchema)}${changes ? " & Partial<Changed>" : ""};\n`;
  return `
export interface ${kind}Outputs {
${list.map(output).join("")}}

export type ${kind}Name = keyof ${kind}Args;

export type ${kind}Result<T extends ${kind}Name = ${kind}Name> = { warnings?: string[] } & (
  | ({ success: true } & ${kind}Outputs[T])
  | ({ success: false } & Failure)
);
`;
}

export function names({ tools, settings, lists }: Manifest): string {
  const list = (items: unknown[]) => items.map((item) => `  ${JSON.stringify(item)},\n`).join("");
  return `${BANNER}
export const TOOLS = [
${list(tools.map(summary))}];

export const SETTING_KEYS = [
${list(Object.keys(settings))}];

export const HOSTS = [
${list(lists.hosts ?? [])}];

export const HOST_TITLES = [
${list(lists.hostTitles ?? [])}];

export const DENY_FILES = [
${list(lists.denyFiles ?? [])}];
`;
}

/** `texts` are the names of the arguments that are text, in the order of their declaration. */
function summary({ name, title, inputSchema }: ToolDescription) {
  const all = Object.entries(inputSchema.properties ?? {});
  const texts = all.filter(
    ([argument, { type }]) => type === "string" && argument !== "explanation",
  );
  return { name, title, texts: texts.map(([argument]) => argument) };
}

/**
 * The core leaves an absent field out and never sends `null`. A described reference stays one named
 * type.
 */
function withoutNull(key: string, value: unknown): unknown {
  if (key === "type" && Array.isArray(value))
    return (value as string[]).find((type) => type !== "null");
  const { anyOf, allOf, ...own } = Object(value) as { anyOf?: JSONSchema[]; allOf?: JSONSchema[] };
  if (allOf && "properties" in own) return allOf.length === 1 ? { allOf: [own, ...allOf] } : value;
  const rest = (anyOf ?? allOf)?.filter((option) => option.type !== "null");
  return rest?.length === 1 ? rest[0] : value;
}
