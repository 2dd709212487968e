// How a live run is doing (a Status of live.py), in a strip that stays in sight and in the title.

const BEHIND = 10 * MINUTE; // posts that arrive this old are not the present

let lastStatus = null;

/** A kind (live, ended, warning or failing), a few words for the state, and more on it. */
function verdict({ finished, problem, sources, age, silence, is_silent: isSilent, is_waiting: isWaiting }) {
  const down = Object.entries(sources).map(([name, why]) => `${name}: ${why}`);
  if (finished) return ["ended", "Finished", "the run has read all of its input"];
  if (problem === "starting") return ["warning", "Starting", isSilent && `it has not reached its input in ${duration(silence)}`, ...down];
  if (problem) return ["failing", problem[0].toUpperCase() + problem.slice(1), ...down];
  if (down.length) return ["warning", `${counted(down.length, "source")} down`, ...down];
  if (isSilent) return ["warning", `No posts for ${duration(silence)}`];
  if (isWaiting) return ["warning", "Waiting for posts"];
  return age - silence > BEHIND ? ["warning", "Behind"] : ["live", "Live"];
}

/** `status` is null if the server did not answer. */
function showLiveStatus(status) {
  if (status) lastStatus = { ...status, at: Date.now() };
  const [kind, state, ...details] = status ? verdict(status)
    : ["failing", "Not connected", "this page is not being updated; trying again"];
  const age = kind !== "ended" && typeof lastStatus?.age === "number"
    && `newest post ${duration(lastStatus.age + Date.now() - lastStatus.at)} old`;
  showStatus(kind, state, present([age, details]));
  document.title = present([(kind === "failing" || kind === "warning" ? "⚠ " : "") + state, age, "topictrace"]).join(" · ");
}

function showStatus(kind, state, details = []) {
  document.body.dataset.status = kind;
  byId("status").hidden = false;
  fill(byId("state"), state);
  fill(byId("state-details"), details.map((detail) => [" · ", isolated(detail)]));
}
