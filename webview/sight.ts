/** Which requests are in view, and which have been. */

import { useEffect, useRef } from "preact/hooks";
import { send } from "./editor.js";

const inView = new Set<string>();
const seen = new Set<string>();

export function hasBeenSeen(hash: string): boolean {
  return seen.has(hash);
}

/** Gives the `ref` for the part of a request that says what it wants. */
export function useSight(hash: string, onSeen: () => void) {
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const note = (isInView: boolean) => {
      if (isInView) inView.add(hash);
      else inView.delete(hash);
      send({ type: "sight", isRequestInView: inView.size > 0 });
      if (!isInView) return;
      seen.add(hash);
      onSeen();
    };
    const observer = new IntersectionObserver(
      (entries) => note(entries.at(-1)?.isIntersecting === true),
      { threshold: 0.9 },
    );
    if (element.current) observer.observe(element.current);
    return () => {
      observer.disconnect();
      note(false);
    };
  }, [hash]);
  return element;
}
