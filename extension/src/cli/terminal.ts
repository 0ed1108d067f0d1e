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
    const visible = withVisibleControls(text);
    return style ? styled(style, visible) : visible;
  };
  return text.split("\n").map(line).join("\n");
}

export function auditLines({ records }: CommandOutputs["audit_list"]): string {
  return records.map((record) => `${JSON.stringify(record)}\n`).join("");
}

export function auditTable({ records }: CommandOutputs["audit_list"]): string {
  if (records.length === 0) return "The audit log is empty.\n";
  return records.map(auditRow).join("");
}

function auditRow(record: Record<string, unknown>): string {
  const { time, session, event, tool, outcome, choice, args } = record;
  const when = cellText(time).slice(0, "YYYY-MM-DDThh:mm:ss".length).replace("T", " ");
  const action = event === "call" || event === "hook" ? tool : event;
  const wentWell = outcome === "ok" || (outcome === undefined && choice !== "reject");
  const values: unknown[] = Object.values(Object(args) as object);
  const subject = values.find((value) => typeof value === "string");
  const cells = [
    styled("dim", when),
    cellText(session).padEnd(14),
    cellText(action).padEnd(14),
    styled(wentWell ? "green" : "red", cellText(outcome ?? choice).padEnd(17)),
    cellText(subject),
  ];
  return `${cells.join("  ").trimEnd()}\n`;
}

function cellText(value: unknown): string {
  return typeof value === "string" ? withVisibleControls(value) : "";
}
