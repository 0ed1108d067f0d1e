/**
 * The calls, oldest first. Only the latest are in the page, and the list follows new ones while it
 * is at its end.
 */

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { CallEntry } from "../../extension/src/panel-messages.js";
import { CallCard } from "../cards/call.js";
import { useDrafts, verdictOn } from "../drafts.js";
import { send } from "../editor.js";
import { focusRequestIfIdle } from "../focus.js";
import { hasBeenSeen } from "../sight.js";
import { SteadyButton } from "../steady.js";
import { CallBox } from "./call-box.js";
import { useFilter } from "./filter.js";

const PAGE = 50;
/** So many of the latest calls start unfolded. */
const UNFOLDED = 5;
/** A list that is scrolled to within so many pixels of its end counts as at the end. */
const NEAR_END = 40;

export function Calls({ calls }: { calls: CallEntry[] }) {
  const { controls, admits } = useFilter();
  const admitted = calls.filter(
    ({ tool, result, approval }) => approval ?? admits(tool, result?.success === false),
  );
  const firstWaiting = calls.find((call) => call.approval)?.id;
  useLayoutEffect(focusRequestIfIdle, [firstWaiting]);
  return (
    <>
      <div class="tools">{controls}</div>
      <CallList calls={admitted} />
      <div class="below">
        <CallBox />
        <Together calls={calls} />
      </div>
    </>
  );
}

/** All can be allowed at once when each has been in view. */
function Together({ calls }: { calls: CallEntry[] }) {
  useDrafts();
  const verdicts = calls.flatMap((call) => (call.approval ? verdictOn(call, call.approval) : []));
  if (verdicts.length < 2) return null;
  const unseen = verdicts.filter(({ hash }) => !hasBeenSeen(hash)).length;
  // A reason that was typed for one is the reason for those that have none.
  const typed = verdicts.find(({ reason }) => reason)?.reason;
  const rejections = verdicts.map((one) => ({
    ...one,
    reason: one.reason === "" ? typed : one.reason,
  }));
  return (
    <div class="tools together" key={verdicts.map(({ hash }) => hash).join()}>
      <span>{verdicts.length} requests are waiting.</span>
      {unseen > 0 ? (
        <span class="note">Scroll to {unseen} not yet seen.</span>
      ) : (
        <SteadyButton
          class="primary"
          onPress={() => send({ type: "answer", verdicts, choice: "once" })}
        >
          Allow All Once
        </SteadyButton>
      )}
      <SteadyButton
        class="secondary"
        onPress={() => send({ type: "answer", verdicts: rejections, choice: "reject" })}
      >
        Reject All
      </SteadyButton>
    </div>
  );
}

function CallList({ calls }: { calls: CallEntry[] }) {
  const [count, setCount] = useState(PAGE);
  const list = useRef<HTMLElement>(null);
  const isAtEnd = useRef(true);
  const lastTop = useRef(0);
  useLayoutEffect(() => {
    const follow = () => {
      // The list stays still under a pointer that may be about to answer.
      const isAimedAt = list.current?.querySelector(".approval:hover");
      if (isAtEnd.current && !isAimedAt) list.current?.scrollTo({ top: list.current.scrollHeight });
    };
    // A picture gets its size later.
    const pictures = new ResizeObserver(follow);
    list.current?.querySelectorAll(".picture").forEach((picture) => pictures.observe(picture));
    follow();
    return () => pictures.disconnect();
  }, [calls]);
  const noteScroll = (event: { currentTarget: HTMLElement }) => {
    const { scrollTop, scrollHeight, clientHeight } = event.currentTarget;
    const isNearEnd = scrollHeight - scrollTop - clientHeight < NEAR_END;
    const hasGoneUp = scrollTop < lastTop.current;
    if (isNearEnd) isAtEnd.current = true;
    else if (hasGoneUp) isAtEnd.current = false;
    lastTop.current = scrollTop;
  };
  // While a request waits, nothing above it is folded or dropped.
  const waitingAt = calls.findIndex((call) => call.approval);
  const end = waitingAt < 0 ? calls.length : waitingAt + 1;
  const first = Math.max(0, end - count);
  const isInRange = (index: number) => index >= first && index < end + count;
  const shown = calls.filter((call, index) => isInRange(index) || call.approval);
  return (
    <main ref={list} onScroll={noteScroll} aria-label="Calls">
      {calls.length === 0 && (
        <p class="empty">
          Each call that an agent makes through Cordon shows here. To try one without a model, run
          the call below.
        </p>
      )}
      {first > 0 && (
        <button class="link more" onClick={() => setCount(count + PAGE)}>
          Show earlier calls ({first})
        </button>
      )}
      {shown.map((call, index) => (
        <CallCard key={call.id} call={call} isRecent={first + index >= end - UNFOLDED} />
      ))}
    </main>
  );
}
