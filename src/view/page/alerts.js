// Messages over the view, and the full text of a problem.
/* global byId, element, makeAction */
/* exported addAlert, makeProblem */

// `details` and `onChoose` may be left out.
function makeProblem({group, text, details}, onChoose) {
  const message = element("p", "", text), problem = element("div", "problem", message);
  if (onChoose) makeAction(message, onChoose);
  if (details) {
    const summary = element("summary", "", "Details");
    problem.append(element("details", "", summary, element("pre", "", details)));
  }
  problem.style.setProperty("--tint", `var(--${group})`);
  return problem;
}

// A closed alert keeps its room until the pointer leaves, so that nothing slides under it.
function closeAlert(slot) {
  if (!slot.matches(":hover")) {
    slot.remove();
    return;
  }
  Object.assign(slot.style, {width: `${slot.offsetWidth}px`, height: `${slot.offsetHeight}px`});
  slot.replaceChildren();
  slot.addEventListener("pointerleave", () => slot.remove());
}

function addAlert(problem, onChoose) {
  const close = element("button", "close", "\u00d7");
  const slot = element("div", "", element("div", "alert", makeProblem(problem, onChoose), close));
  close.setAttribute("aria-label", "Close");
  close.addEventListener("click", () => closeAlert(slot));
  byId("alerts").append(slot);
}
