// A log's scrolling: it follows the end while the reader is there, and otherwise holds still.
import { useLayoutEffect, useRef, useState } from "../vendor/htm-preact.js";

const NEAR_PIXELS = 48;

/** `earlier` counts the items above the first that is shown. */
export function useFollowing(earlier) {
  const ref = useRef();
  const last = useRef({ top: 0, fromEnd: 0, isFollowing: true, earlier }).current;
  const [isAway, setAway] = useState(false);

  function onScroll() {
    const { scrollHeight, scrollTop, clientHeight } = ref.current;
    const isAtEnd = scrollHeight - scrollTop - clientHeight < NEAR_PIXELS;
    // Content that grows also moves the end away; only the reader scrolls up.
    if (isAtEnd || scrollTop < last.top) last.isFollowing = isAtEnd;
    Object.assign(last, { top: scrollTop, fromEnd: scrollHeight - scrollTop });
    setAway(!last.isFollowing);
  }

  function toEnd() {
    last.isFollowing = true;
    ref.current.scrollTop = ref.current.scrollHeight;
  }

  useLayoutEffect(() => {
    if (last.isFollowing) toEnd();
    else if (earlier < last.earlier)
      ref.current.scrollTop = ref.current.scrollHeight - last.fromEnd;
    last.earlier = earlier;
  });

  return { ref, onScroll, isAway, toEnd };
}
