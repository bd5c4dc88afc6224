// Makes a drawing one stop of the Tab key, within which the arrow keys move from item to item.

const SIDEWAYS_WEIGHT = 0.25;

/** Enter or Space on an item calls `onChoose`. Items become focusable only when they are reached. */
function attachArrowKeys(drawing, itemSelector, onChoose, signal) {
  drawing.setAttribute("tabindex", "0");
  drawing.setAttribute("role", "application");
  drawing.addEventListener("keydown", onKey, { signal });

  function onKey(event) {
    const isChoosing = event.key === "Enter" || event.key === " ";
    if (event.altKey || event.ctrlKey || event.metaKey || !(isChoosing || event.key.startsWith("Arrow"))) {
      return;
    }
    event.preventDefault();
    const items = [...drawing.querySelectorAll(itemSelector)];
    const index = items.indexOf(event.target);
    if (index < 0) {
      focusItem(items.find((item) => item.classList.contains("hit")) ?? items.find((item) => item.tagName !== "path"));
    } else if (isChoosing) {
      onChoose(event.target);
    } else if (event.key === "ArrowRight" || event.key === "ArrowLeft") {
      focusItem(items.at((index + (event.key === "ArrowRight" ? 1 : -1)) % items.length));
    } else {
      focusItem(nearestItem(items, event.target, event.key === "ArrowDown" ? 1 : -1));
    }
  }
}

function focusItem(item) {
  if (item) {
    item.setAttribute("tabindex", "-1");
    item.setAttribute("role", "button");
    item.focus();
  }
}

/** Find the item in the next row below (1) or above (-1) that is most in line with this one. */
function nearestItem(items, from, direction) {
  const origin = middleOf(from);
  let nearest = null;
  let leastDistance = Infinity;
  for (const item of items) {
    const middle = middleOf(item);
    const ahead = (middle.y - origin.y) * direction;
    const distance = ahead + SIDEWAYS_WEIGHT * Math.abs(middle.x - origin.x);
    if (ahead > 4 && distance < leastDistance) {
      nearest = item;
      leastDistance = distance;
    }
  }
  return nearest;
}

function middleOf(item) {
  const box = item.getBoundingClientRect();
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}
