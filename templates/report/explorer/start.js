// The entry point. A page that replaces the report's body calls `start` again.

const session = { options: {} };

function start(options) {
  session.options = options;
}

window.fabricExplorer = { start };
document.addEventListener("DOMContentLoaded", () => start({}));
