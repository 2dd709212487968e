// Starts the page. The headlines come first, while the browser is still reading plotly.js.

function drawTop() {
  const traced = data.stories.length > 0;
  for (const part of document.querySelectorAll(".traced")) part.hidden = !traced;
  byId("happened").hidden = !traced && !data.alerts.length;
  byId("story").hidden = !traced && !choice.opened;
  byId("nothing").hidden = !byId("happened").hidden || (!data.window && data.summaries.length > 0);
  fill(byId("nothing"), data.run.finished
    ? "No stories were found. A longer window gives each one more posts to stand on."
    : data.run.version ? "No stories yet. They appear as windows close." : "The run is starting.");
  drawMasthead();
  drawHeadlines();
  drawAlerts();
}

function drawChart(keepLanes) {
  settleStory();
  if (!data.stories.length) return;
  const first = !frame;
  drawProgression(keepLanes);
  if (first) listenToProgression();
}

function drawRest() {
  drawStory();
  drawThemes();
  drawTrust();
}

function drawAll(keepLanes = false) {
  drawTop();
  drawChart(keepLanes);
  drawRest();
}

function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  byId("theme").setAttribute("aria-pressed", dark);
}

function listen() {
  const switchTheme = (dark) => {
    setTheme(dark);
    drawAll();
  };
  prefersDark.addEventListener("change", () => switchTheme(prefersDark.matches));
  byId("theme").addEventListener("click", () => switchTheme(!isDark()));
  byId("story-history").addEventListener("toggle", drawStory);
  byId("summary").addEventListener("change", ({ target }) => {
    choice.summary = target.value;
    drawThemes();
  });
  byId("all-themes").addEventListener("click", () => {
    choice.allThemes = !choice.allThemes;
    drawThemes();
    byId("theme-list").scrollIntoView({ behavior: "instant" });
  });
  byId("alert-order").addEventListener("change", () => {
    drawAlerts();
    byId("alerts").scrollTop = 0;
  });
  byId("post-order").addEventListener("change", () => {
    drawStory();
    byId("story-posts").scrollTop = 0;
  });
  listenToAddress();
  let width = document.body.clientWidth;
  new ResizeObserver(() => {
    if (width !== document.body.clientWidth) requestAnimationFrame(() => drawAll());
    width = document.body.clientWidth;
  }).observe(document.body);
}

async function start() {
  load(JSON.parse(byId("data").textContent));
  setTheme(prefersDark.matches);
  offerZones();
  choose(addressed());
  if (isLive()) showStatus("ended", "Connecting");
  else if (!data.run.finished) showStatus("warning", "The run had not finished", ["this page is not updated"]);
  byId("alert-order").value = firstAlertOrder();
  drawTop();
  await new Promise((loaded) => document.addEventListener("DOMContentLoaded", loaded));

  drawChart();
  listen();
  await new Promise((later) => setTimeout(later)); // the chart can be seen and used by now
  drawRest();
  document.body.removeAttribute("aria-busy");
  scrollToPlace(addressed(), "instant");
  if (isLive()) follow();
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
start();
