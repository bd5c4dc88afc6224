// The panel that shows one subject at a time, and the way back through those before it.

const VIEWS = { device: deviceView, box: boxView, link: linkView, line: lineView, rack: rackView, paths: pathsView };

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

/** A part that is down with another, as a link is with its switch, is restored with that one. */
function offerFailure(view) {
  const spellings = view.targets.map((target) => target.toLowerCase());
  const listed = (session.options.failed ?? []).find((target) => spellings.includes(target.toLowerCase()));
  session.failTarget = listed ?? view.targets[0];
  byId("details-fail").textContent = listed ? "Restore" : "Fail";
  const isDownWithAnother = view.isFailed && !listed && session.options.onFail;
  byId("details-failed").textContent = isDownWithAnother ? "failed with another part" : "failed";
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
