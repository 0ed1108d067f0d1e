/**
 * A button that the pointer can only press once it has stood still. A list moves when a request
 * comes or goes, and a click that was meant for one button would land on another.
 */

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

/** Longer than the slowest double click. */
const STILL_MS = 700;
const LOOK_MS = 50;

const watched = new Map<HTMLElement, { place: string; since: number }>();

interface SteadyProps {
  class: string;
  title?: string;
  onPress: () => void;
  children: ComponentChildren;
}

/** Give it a `key` that changes with what it would do. A key press goes to the button that it was aimed at. */
export function SteadyButton({ onPress, ...rest }: SteadyProps) {
  const own = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => {
    const button = own.current;
    if (!button) return undefined;
    look(button);
    return () => watched.delete(button);
  }, []);
  const press = (click: MouseEvent & { currentTarget: HTMLElement }) => {
    const isByKeyboard = click.detail === 0;
    if (isByKeyboard || look(click.currentTarget)) onPress();
    else click.preventDefault();
  };
  return <button ref={own} onClick={press} {...rest} />;
}

/** Says whether the button has stood still for long enough. */
function look(button: HTMLElement): boolean {
  const { x, y } = button.getBoundingClientRect();
  const place = `${Math.round(x)},${Math.round(y)}`;
  const known = watched.get(button);
  const since = known?.place === place ? known.since : performance.now();
  watched.set(button, { place, since });
  const isStill = performance.now() - since >= STILL_MS;
  const isDisabled = String(!isStill && !button.matches(":focus-visible"));
  if (button.ariaDisabled !== isDisabled) button.ariaDisabled = isDisabled;
  return isStill;
}

setInterval(() => watched.forEach((_, button) => look(button)), LOOK_MS);
