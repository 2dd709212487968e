// A live page asks its server for new data, and redraws without moving what is being read.

const POLL_EVERY = 2000;
const PATIENCE = { status: 8000, data: 60_000 };
const SURE_FOR = MINUTE; // after a longer gap, the server may have forgotten a deletion

let askNow = () => {};

async function fetched(name) {
  // Under the page's own path, which a proxy may have given it with or without a last slash.
  const address = `${location.origin}${location.pathname.replace(/\/$/, "")}/report/${name}`;
  const response = await fetch(address, { cache: "no-store", signal: AbortSignal.timeout(PATIENCE[name]) });
  if (!response.ok) throw new Error(`${name}: ${response.status}`);
  return response.json();
}

/** A hidden tab asks too, for its title, but takes no data until it is seen or the run ends. */
async function follow() {
  document.addEventListener("visibilitychange", () => askNow());
  let currentAt = Date.now(); // when the page last knew that it had the server's data
  while (!data.run.finished) {
    const asked = new Promise((now) => (askNow = now));
    const status = await fetched("status").catch(() => null);
    const isStale = status && status.version !== setup.version;
    const isWanted = isStale && (status.finished || !(document.hidden || document.querySelector(".dragcover")));
    const view = isWanted ? await fetched("data").catch(() => null) : null;
    showLiveStatus(isWanted && !view ? null : status);
    if (view) {
      setup.version = status.version;
      update(view, Date.now() - currentAt < SURE_FOR);
    }
    if (!status) currentAt = 0;
    else if (view || !isStale) currentAt = Date.now();
    await Promise.race([asked, new Promise((later) => setTimeout(later, POLL_EVERY))]);
  }
  showLiveStatus({ finished: true, sources: {} });
}

/** What is being read can stay only if the page `isSure` to have heard of every deletion. */
function update(view, isSure) {
  withdrawn = isSure ? new Set(view.withdrawn) : null;
  try {
    keepingPlace(() => {
      load(view);
      if (choice.name?.headline && !mayStay(choice.name.headline_from)) choice.name = null;
      drawAll(Boolean(choice.zoom));
    });
  } catch (error) {
    reportError(error); // the status must go on
  }
  withdrawn = null;
}

function keepingPlace(redraw) {
  const focused = document.activeElement;
  const restorers = [
    ...[...document.querySelectorAll(".scrolling")].map((box) => anchor(box, ":scope > *")),
    anchor(document.scrollingElement, "h2, h3, h4, blockquote, .card, .controls, .caption, .scrolling"),
  ];
  redraw();
  focused.focus({ preventScroll: true }); // moving an element drops its focus
  for (const restore of restorers) restore();
}

/** Notes what is at the top of a scrolling box, and returns a function that puts it back there. */
function anchor(box, selector) {
  if (!box.scrollTop) return () => {};
  const inPage = box === document.scrollingElement;
  const topOf = (node) => node.getBoundingClientRect().top - (inPage ? 0 : box.getBoundingClientRect().top);
  const marks = [...box.querySelectorAll(selector)]
    .filter((node) => node.checkVisibility() && !(inPage && node.parentNode.closest(".scrolling")))
    .map((node) => [node, topOf(node)]).filter(([node, top]) => top + node.offsetHeight > 0)
    .sort(([, a], [, b]) => a - b);
  return () => {
    const [node, top] = marks.find(([each]) => each.isConnected) ?? [];
    if (node) box.scrollBy({ top: topOf(node) - top, behavior: "instant" });
  };
}
