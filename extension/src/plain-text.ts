/** Keeps text from files and agents from becoming a link or a command. */

/** Spells out the characters with which a name or a line could pass for another. */
export function withVisibleControls(text: string): string {
  return text.replace(/[^\P{Cc}\t]|\p{Bidi_Control}|[\u{E0000}-\u{E007F}]/gu, (control) => {
    const hex = control.codePointAt(0)?.toString(16).toUpperCase();
    return `‹U+${hex?.padStart(4, "0")}›`;
  });
}

/** A notification turns `[text](command:…)` into a link, and has no way to escape it. */
export function asPlainText(message: string): string {
  return withVisibleControls(message).replaceAll("](", "]\u200b(");
}

/** The status bar and a code lens draw `$(name)` as an icon, unless it is escaped. */
export function withoutIcons(text: string): string {
  return text.replaceAll("$(", "\\$(");
}
