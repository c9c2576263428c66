// Reads the replay, fills in the page and opens at the first thing that is wrong.
/* global Player, Replay, byId, counted, element */

const MOST_ALERTS = 3;

// `details` and `onClick` may be left out.
function addAlert({group, subject, details}, onClick) {
  const alert = details ?
    element("details", "alert", element("summary", "", subject), element("pre", "", details)) :
    element("p", "alert", subject);
  alert.style.setProperty("--tint", `var(--${group})`);
  if (onClick) alert.addEventListener("click", onClick);
  byId("alerts").append(alert);
}

function introduce(replay, player) {
  const {data, comparison, alerts} = replay;
  document.title = `${data.scene} \u00b7 physsim`;
  byId("title").textContent = comparison ? `${data.scene} against ${comparison.name}` : data.scene;
  byId("description").textContent = data.description;
  byId("notes").textContent = replay.listOmissions().join("\n");
  byId("maker").textContent = `Made by physsim ${data.version}, engine revision ${data.revision}.`;
  byId("show-ghosts").parentElement.hidden = !comparison;

  if (comparison && comparison.compared && !comparison.explanation) {
    addAlert({group: "trigger", subject: "The two runs match."});
  }
  const shown = alerts.filter((alert, i) => i < MOST_ALERTS || alert.kind === "stopped");
  for (const alert of shown) addAlert(alert, () => player.goTo(alert));
  if (shown.length < alerts.length) {
    const more = counted(alerts.length - shown.length, "more failure");
    addAlert({group: "failure", subject: `The list has ${more}.`});
  }
}

function start() {
  const replay = new Replay(JSON.parse(byId("replay").textContent));
  const player = new Player(replay);
  introduce(replay, player);
  try {
    player.openViewport();
  } finally {
    player.goTo(replay.alerts[0]);
    player.requestDraw();
  }
}

try {
  start();
} catch (error) {
  addAlert({group: "failure", subject: `The replay cannot be drawn: ${error.message}.`});
  throw error;
}
