// The panel that shows one subject at a time, and the way back through those before it.

const VIEWS = {
  device: deviceView,
  box: boxView,
  link: linkView,
  cable: cableView,
  line: lineView,
  rack: rackView,
  paths: pathsView,
};

function viewOf(subject) {
  return VIEWS[subject.kind](currentCluster(), subject);
}

/** Show a subject. `origin` is where on the page it was chosen: it stays in view, and gets the focus back. */
function openSubject(subject, origin = null) {
  if (JSON.stringify(subject) !== JSON.stringify(session.trail.at(-1))) {
    session.trail.push(subject);
  }
  session.origin = origin ?? session.origin;
  keepingInPlace(origin, showDetails);
  byId("details-title").focus({ preventScroll: true });
  byId("details-body").querySelector(".pointed-out")?.scrollIntoView({ block: "nearest" });
}

function goBack() {
  session.trail.pop();
  showDetails();
  byId("details-title").focus({ preventScroll: true });
}

function closeDetails() {
  const origin = session.origin?.isConnected ? session.origin : byId("find");
  session.trail = [];
  keepingInPlace(null, showDetails);
  if (origin.tagName === "INPUT") {
    origin.focus({ preventScroll: true });
  } else {
    focusItem(origin);
  }
}

/** The panel takes room from the drawings, which then shrink. This scrolls so that an item does not move away. */
function keepingInPlace(item, change) {
  const topBefore = item?.getBoundingClientRect().top;
  change();
  if (item && item.tagName !== "INPUT") {
    window.scrollBy(0, item.getBoundingClientRect().top - topBefore);
    item.closest("#topology section")?.scrollIntoView({ block: "nearest" });
    item.scrollIntoView({ block: "nearest" });
  }
}

/** Draw the last subject of the trail that the design has, or hide the panel if there is none. */
function showDetails() {
  let view = null;
  while (session.trail.length && !(view = viewOf(session.trail.at(-1)))) {
    session.trail.pop();
  }
  clearHighlights();
  byId("details").hidden = !view;
  if (!view) {
    return;
  }
  highlight(currentCluster(), view.marks);
  byId("details-kicker").textContent = view.kicker;
  byId("details-title").textContent = view.title;
  byId("details-failed").textContent = "failed";
  byId("details-failed").hidden = !view.isFailed;
  byId("details-back").hidden = session.trail.length < 2;
  byId("details-topology").hidden = !document.querySelector("#topology .hit");
  byId("details-fail").hidden = !(view.targets && session.options.onFail);
  if (view.targets) {
    offerFailure(view);
  }
  byId("details-body").replaceChildren(element("div", {}, view.body));
  byId("details-body").scrollTop = 0;
}

/** Offer to fail those of a view's parts that are not failed yet, or else to restore them all. */
function offerFailure(view) {
  const failedByName = new Map((session.options.failed ?? []).map((target) => [target.toLowerCase(), target]));
  const listedAs = (spellings) => spellings.flatMap((spelling) => failedByName.get(spelling.toLowerCase()) ?? []);
  const unlisted = view.targets.filter((spellings) => !listedAs(spellings).length).map(([spelling]) => spelling);
  const toggled = unlisted.length ? unlisted : [...new Set(view.targets.flatMap(listedAs))];
  const isSeveral = view.targets.length > 1;
  session.failTarget = isSeveral ? toggled : toggled[0];
  const verb = unlisted.length ? "Fail" : "Restore";
  byId("details-fail").textContent = isSeveral ? `${verb} all` : verb;
  // A part that is down with another, as a link is with its switch, is restored with that one.
  if (view.isFailed && unlisted.length && session.options.onFail) {
    byId("details-failed").textContent = "failed with another part";
  }
}

function attachDetails(signal) {
  const onClick = (id, action) => byId(id).addEventListener("click", action, { signal });
  onClick("details-back", goBack);
  onClick("details-close", closeDetails);
  onClick("details-topology", () => focusItem(scrollToHighlight("topology")));
  onClick("details-floor", () => focusItem(scrollToHighlight("floor")));
  onClick("details-fail", () => session.options.onFail(session.failTarget));
  const onKey = (event) => {
    if (event.key === "Escape" && !byId("details").hidden) {
      closeDetails();
    }
  };
  document.addEventListener("keydown", onKey, { signal });
  const body = byId("details-body");
  body.addEventListener("scroll", () => (session.detailsScroll = body.scrollTop), { signal });
}
