"use strict";

const MILLISECONDS_OF_A_DOUBLE_CLICK = 500;
const PIXELS_OF_A_DOUBLE_CLICK = 12;

/**
 * Makes one gesture count once, wherever on the page its second half lands.
 *
 * A key that is held down presses nothing again. After a click on something that `counts`, the
 * second half of a double click is dropped, unless it lands on something that `isHarmless`.
 */
function dropRepeats({ counts, isHarmless }) {
  let first = null;
  const drop = (event) => {
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  const isSecondHalf = ({ detail, timeStamp, clientX, clientY }) =>
    Math.hypot(clientX - first.clientX, clientY - first.clientY) < PIXELS_OF_A_DOUBLE_CLICK &&
    (detail === 2 || timeStamp - first.timeStamp < MILLISECONDS_OF_A_DOUBLE_CLICK);
  const onClick = (event) => {
    if (!event.detail) return; // It came from the keyboard.
    if (first && isSecondHalf(event) && !isHarmless(event.target)) drop(event);
    else first = counts(event.target) ? event : null;
  };
  const onKey = (event) => event.repeat && event.key === "Enter" && drop(event);
  addEventListener("click", onClick, { capture: true });
  addEventListener("keydown", onKey, { capture: true });
}
