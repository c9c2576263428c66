// Reads the replay, fills in the page, and opens where the address says or at the first problem.
/* global Player, Replay, addAlert, bindKeys, byId, counted */

const MOST_FAILURE_ALERTS = 2;

function introduce(replay, player) {
  const {data, comparison, problems} = replay;
  document.title = `${data.scene} \u00b7 physsim`;
  const title = data.engine ? `${data.scene} on ${data.engine}` : data.scene;
  byId("title").textContent = comparison ? `${title} against ${comparison.name}` : title;
  byId("description").textContent = byId("full-description").textContent = data.description;
  const engine = data.engine ? `engine ${data.engine}` : `engine revision ${data.revision}`;
  byId("maker").textContent = `Made by physsim ${data.version}, ${engine}.`;
  byId("show-ghosts").parentElement.hidden = !comparison;

  if (comparison && comparison.compared && !comparison.explanation) {
    addAlert({group: "trigger", text: "The two runs match."});
  }
  const unshown = new Set(
    problems.filter(({kind}) => kind === "failed").slice(MOST_FAILURE_ALERTS));
  for (const problem of problems) {
    if (!unshown.has(problem)) addAlert(problem, () => player.goTo(problem));
  }
  if (unshown.size > 0) {
    addAlert({group: "failure", text: `Show ${counted(unshown.size, "more failure")}.`},
      () => player.sidebar.showAllProblems());
  }
  const omissions = replay.listOmissions().join("\n");
  if (omissions) addAlert({group: "quiet", text: omissions});
}

function start() {
  const replay = new Replay(JSON.parse(byId("replay").textContent));
  const player = new Player(replay);
  introduce(replay, player);
  bindKeys(player);
  try {
    player.openViewport();
  } finally {
    player.followAddress();
    window.addEventListener("hashchange", () => player.followAddress());
  }
}

try {
  start();
} catch (error) {
  addAlert({group: "failure", text: `The replay cannot be drawn: ${error.message}.`});
  throw error;
}
