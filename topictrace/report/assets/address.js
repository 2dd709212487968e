// The page's address: #story=ID&alert=ID, and &at=SECTION once the reader has gone on from there.

const addressed = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** Goes to a place as a link would, so that the browser's Back returns from it. */
function go(place) {
  const hash = `#${new URLSearchParams(Object.entries(place).filter(([, value]) => value))}`;
  if (hash !== location.hash) unlessRefused(() => history.pushState(null, "", hash));
  visit(place);
}

const goToSection = (at) => go(choice.opened ? { story: choice.story, alert: choice.alert, at } : { at });

function choose({ story, alert = null }) {
  const id = story ?? alertsById.get(alert)?.topics[0] ?? null;
  if (id !== choice.story) choice.name = null;
  Object.assign(choice, { story: id, alert, opened: Boolean(id || alert) });
  const shown = storiesById.get(id) ?? alertsById.get(alert);
  if (shown && !inGroup(shown)) choice.group = null;
}

function visit(place) {
  choose(place);
  byId("tooltip").hidden = true;
  drawAll();
  scrollToPlace(place);
  // A live page that has been in the background may not yet have heard of it.
  if (isLive() && choice.opened) askNow();
}

function scrollToPlace({ at }, behavior = "auto") {
  const section = document.querySelector(`section#${CSS.escape(at ?? "story")}`);
  if (!section || !(at || choice.opened)) return;
  if (!at) byId("story-question").focus({ preventScroll: true });
  section.scrollIntoView({ behavior });
}

function listenToAddress() {
  addEventListener("hashchange", () => visit(addressed()));
  document.addEventListener("click", (event) => {
    const { story, alert, summary } = event.target.closest("[data-story], [data-summary]")?.dataset ?? {};
    const section = event.target.closest("a[href^='#']");
    if (story) go({ story, alert });
    if (summary) {
      Object.assign(choice, { summary, allThemes: true });
      goToSection("themes");
    }
    if (section) {
      event.preventDefault();
      goToSection(section.hash.slice(1));
    }
  });
}
