/**
 * Whoever comes by keyboard starts at the request that waits, but not on a button that a stray key
 * would press.
 */

/** What the user is busy with: a press of the mouse, a request, or a field. */
const IN_USE = ":active, .approval:focus-within, input:focus, textarea:focus";

/** Gives the request a focus that comes to the panel after the request has been drawn. */
export function focusRequestOnEntry(): void {
  window.addEventListener("focus", () => {
    // By then a click that brought the focus has reached its target.
    setTimeout(() => {
      if (!document.querySelector(IN_USE)) focusFirstRequest();
    });
  });
  window.addEventListener("message", takeFocusFromFrame, { once: true });
}

/**
 * Gives a newly drawn request the focus that the page has already. It takes it from no control, and
 * from no other view.
 */
export function focusRequestIfIdle(): void {
  if (document.hasFocus() && document.activeElement === document.body)
    focusFirstRequest({ preventScroll: true });
}

/**
 * VS Code focuses a frame around the page, and the page itself 50 ms later. It skips the second
 * step when it hears in between that the panel had lost the focus, which it only polls for. The
 * keyboard then reaches nothing, so the page takes that step itself. The frame is the sender of all
 * messages.
 */
function takeFocusFromFrame({ source }: MessageEvent): void {
  const frame = source as Window | null;
  const take = () => {
    if (frame?.document.hasFocus() && !document.hasFocus()) window.focus();
  };
  // The browser ignores a move of the focus while it is still announcing the last one.
  frame?.addEventListener("focus", () => setTimeout(take));
  take();
}

function focusFirstRequest(options?: FocusOptions): void {
  document.querySelector<HTMLElement>(".approval")?.focus(options);
}
