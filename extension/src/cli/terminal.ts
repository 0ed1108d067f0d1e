/** Output for a person. Anywhere but in a terminal, text is printed exactly as it is. */

import { styleText } from "node:util";
import type { CommandOutputs } from "../generated/protocol.js";
import { withVisibleControls } from "../plain-text.js";

type Style = Parameters<typeof styleText>[0];

const DIFF_STYLES: [RegExp, Style][] = [
  [/^(---|\+\+\+) /, "bold"],
  [/^@@/, "cyan"],
  [/^\+/, "green"],
  [/^-/, "red"],
];

export function styled(style: Style, text: string): string {
  const hasColors = process.stdout.isTTY && !process.env.NO_COLOR && process.env.TERM !== "dumb";
  return hasColors ? styleText(style, text, { validateStream: false }) : text;
}

/** A file's own escape sequences must not reach the terminal. */
export function forPerson(text: string): string {
  if (!process.stdout.isTTY) return text;
  const line = (text: string) => {
    const style = DIFF_STYLES.find(([start]) => start.test(text))?.[1];
    return style ? styled(style, withVisibleControls(text)) : withVisibleControls(text);
  };
  return text.split("\n").map(line).join("\n");
}

export function auditTable({ records }: CommandOutputs["audit_list"]): string {
  const text = (value: unknown) => (typeof value === "string" ? withVisibleControls(value) : "");
  const row = ({ time, session, event, tool, outcome, choice, args }: Record<string, unknown>) => {
    const ending = text(outcome ?? choice);
    return `${[
      styled("dim", text(time).slice(0, 19).replace("T", " ")),
      text(session).padEnd(14),
      text(event === "call" || event === "hook" ? tool : event).padEnd(14),
      styled(outcome === "ok" || (outcome === undefined && choice !== "reject") ? "green" : "red", ending.padEnd(17)),
      text(Object.values(Object(args) as object).find((value) => typeof value === "string")),
    ]
      .join("  ")
      .trimEnd()}\n`;
  };
  return records.length === 0 ? "The audit log is empty.\n" : records.map(row).join("");
}
