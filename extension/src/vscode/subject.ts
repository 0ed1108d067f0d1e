/** What a call is about, in a few words for a person. */

import { TOOLS } from "../generated/names.js";

const MOST_CHARS = 300;

/** Gives the first of the tool's arguments that is one line of text: mostly a path or a pattern. */
export function subjectOf(tool: string, args: unknown): string {
  const sent = Object(args) as Record<string, unknown>;
  const declared = TOOLS.find(({ name }) => name === tool)?.texts ?? [];
  // The core also takes other spellings of a name.
  const others = Object.keys(sent).filter((name) => name !== "explanation");
  const isMisspelled = declared[0] !== undefined && !(declared[0] in sent);
  for (const name of isMisspelled ? others : declared) {
    const value = sent[name];
    if (typeof value !== "string") continue;
    if (name === "command") return value.replaceAll("\n", " ⏎ ").slice(0, MOST_CHARS);
    if (!value.includes("\n")) return value.slice(0, MOST_CHARS);
  }
  return "";
}
