// The keyboard.
/* global byId */
/* exported bindKeys */

function actionOf(player, {key, shiftKey}) {
  const {frame, sidebar, replay} = player, step = shiftKey ? 10 : 1;
  return {
    " ": () => player.play(!player.playing),
    "ArrowLeft": () => player.seek(frame - step),
    "ArrowRight": () => player.seek(frame + step),
    "ArrowUp": () => player.goTo(sidebar.neighbour(frame, -1)),
    "ArrowDown": () => player.goTo(sidebar.neighbour(frame, 1)),
    "Home": () => player.seek(0),
    "End": () => player.seek(replay.lastFrame),
    "Escape": () => player.select(-1),
    "f": () => player.look(),
    "g": () => byId("frame").focus(),
    "i": () => byId("show-isolate").click(),
    "/": () => byId("filter").focus(),
    "?": () => byId("help").showModal(),
  }[key.length === 1 ? key.toLowerCase() : key];
}

// The keys without which a control could not be worked from the keyboard.
function isOwnKey(control, key) {
  if (control.matches("select")) return [" ", "ArrowUp", "ArrowDown"].includes(key);
  return key === " " && control.matches("button, summary, [type=checkbox]");
}

function bindKeys(player) {
  // A click leaves the focus on a control too, but only one that was reached by Tab keeps its keys.
  let tabbed = false;
  document.addEventListener("pointerdown", () => { tabbed = false; }, true);
  document.addEventListener("keydown", (event) => {
    const {target, key} = event;
    if (key === "Tab") tabbed = true;
    if (event.ctrlKey || event.metaKey || event.altKey || byId("help").open) return;
    if (target.matches("#filter, #frame")) {
      if (key === "Escape") target.blur();
      return;
    }
    const action = actionOf(player, event);
    if (!action || tabbed && isOwnKey(target, key)) return;
    event.preventDefault();
    if (!tabbed) target.blur(); // Firefox's controls act on some keys despite preventDefault().
    action();
  });
}
