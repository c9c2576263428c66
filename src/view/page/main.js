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
  const {data, other, alarms} = replay;
  document.title = `${data.scene} \u00b7 physsim`;
  byId("title").textContent = other ? `${data.scene} against ${other.name}` : data.scene;
  byId("description").textContent = data.description;
  byId("notes").textContent = replay.listOmissions().join("\n");
  byId("maker").textContent = `Made by physsim ${data.version}, engine revision ${data.revision}.`;
  byId("show-ghosts").parentElement.hidden = !other;

  if (other && other.compared && !other.explanation) {
    addAlert({group: "trigger", subject: "The two runs match."});
  }
  const shown = alarms.filter((alarm, i) => i < MOST_ALERTS || alarm.kind === "stopped");
  for (const alarm of shown) addAlert(alarm, () => player.goTo(alarm));
  if (shown.length < alarms.length) {
    const more = counted(alarms.length - shown.length, "more failure");
    addAlert({group: "failure", subject: `The list has ${more}.`});
  }
}

function start() {
  const replay = new Replay(JSON.parse(byId("replay").textContent));
  const player = new Player(replay);
  introduce(replay, player);
  try {
    player.openStage();
  } finally {
    player.goTo(replay.alarms[0]);
    player.requestDraw();
  }
}

try {
  start();
} catch (error) {
  addAlert({group: "failure", subject: `The replay cannot be drawn: ${error.message}.`});
  throw error;
}
