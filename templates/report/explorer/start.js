// The entry point. A page that replaces the report's body calls `start` again, and the session carries over.

const session = {
  options: {},
  listeners: new AbortController(),
  cluster: null,
  searchIndex: null,
  fields: ["", "", ""],
  /** The subjects that were opened, of which the last is shown. */
  trail: [],
  origin: null,
  failTarget: "",
  detailsScroll: 0,
  focusedId: "",
};

/** The data is read only once it is needed, so that a report that is just looked at costs nothing. */
function currentCluster() {
  session.cluster ??= new Cluster(JSON.parse(byId("explorer-data").textContent));
  return session.cluster;
}

function currentSearchIndex() {
  session.searchIndex ??= new SearchIndex(currentCluster());
  return session.searchIndex;
}

/**
 * With `options.onFail`, the details offer to fail a part, and call it with the part as `--fail` spells it.
 * For the links between two switches, they call it with an array of them.
 * For a part in `options.failed`, they offer to restore it, and call the same function.
 */
function start(options) {
  session.listeners.abort();
  Object.assign(session, { options, listeners: new AbortController(), cluster: null, searchIndex: null });
  const signal = session.listeners.signal;
  attachToolbar(signal);
  attachDrawings(signal);
  attachDetails(signal);
  showDetails();
  if (session.trail.length) {
    byId("details-body").scrollTop = session.detailsScroll;
  }
  restoreFocus(signal);
}

/** Put the focus back where it was in the old body, but never take it from the page around this one. */
function restoreFocus(signal) {
  if (session.focusedId && document.hasFocus() && document.activeElement === document.body) {
    byId(session.focusedId)?.focus({ preventScroll: true });
  }
  const onFocus = ({ target }) => {
    session.focusedId = target.id || (target.closest("#details") ? "details-title" : "");
  };
  document.addEventListener("focusin", onFocus, { signal });
}

window.fabricExplorer = { start };
// The live review's frame has no report yet when it loads.
document.addEventListener("DOMContentLoaded", () => byId("explorer") && start({}));
