/** The small pieces that every card is made of. */

import type { ComponentChildren } from "preact";
import type { Rule } from "../../extension/src/generated/protocol.js";
import { withVisibleControls } from "../../extension/src/plain-text.js";
import { send } from "../editor.js";

export function Icon({ name, label }: { name: string; label?: string }) {
  return (
    <span
      class={`codicon codicon-${name}`}
      role="img"
      aria-label={label}
      aria-hidden={label === undefined}
    />
  );
}

interface PathLinkProps {
  path: string;
  line?: number;
  children?: ComponentChildren;
}

export function PathLink({ path, line, children }: PathLinkProps) {
  return (
    <button
      class="link path"
      title={`Open ${path}`}
      onClick={() => send({ type: "open", path, line })}
    >
      {children ?? withVisibleControls(path)}
    </button>
  );
}

export function RuleNote({ rule }: { rule: Rule }) {
  return (
    <p class="note rule">
      <Icon name="law" /> {rule.tier.replace("_", "-")} rule{" "}
      <code>{withVisibleControls(rule.pattern)}</code>, {withVisibleControls(rule.source)}
    </p>
  );
}

export function Warning({ text }: { text: string }) {
  return (
    <p class="warning">
      <Icon name="warning" label="Warning" /> {withVisibleControls(text)}
    </p>
  );
}

type Outcome = { success: true } | { success: false; error: string };

/** Says why a command failed, if it did. */
export function Problem({ result }: { result?: Outcome }) {
  if (result?.success !== false) return null;
  return (
    <p class="bad problem" role="alert">
      <Icon name="error" /> {withVisibleControls(result.error)}
    </p>
  );
}

/** Gives the path of a folder's entry, where the folder `.` is the root. */
export function pathIn(folder: string, name: string): string {
  return folder === "." ? name : `${folder}/${name}`;
}

/** Gives the time of day, with the date unless that is today's. */
export function timeOf(timestamp: string): string {
  const time = new Date(timestamp);
  const isToday = time.toDateString() === new Date().toDateString();
  return isToday ? time.toLocaleTimeString() : time.toLocaleString();
}

export function plural(count: number, noun: string): string {
  if (count === 1) return `1 ${noun}`;
  const ending = noun.endsWith("ch") ? "es" : "s";
  return `${count.toLocaleString("en")} ${noun}${ending}`;
}
