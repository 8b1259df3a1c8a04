// What keys and clicks do.

function move(by) {
  const at = (current ? shown.indexOf(current) : shown.length) + by;
  if (at >= 0) select(shown[at]);
  if (served && at > shown.length - 10) store.rank();
}

const focusList = () => list.focus({ preventScroll: true });

/** What has been typed of a class's name. It is null once a class has been picked in any other way. */
let typedName = null;

function onLabelChange() {
  // The label shown must be the label saved.
  if (current && stateOf(current) === "relabel" && !sameLabel(menu.value, newLabel(current))) {
    if (!decide("relabel", false)) menu.value = newLabel(current);
  }
}

function onLabelKey(event) {
  const key = event.key.toLowerCase();
  if (classes && key.length === 1 && (key !== " " || typedName)) {
    const starting = (typed) => [...menu.options].find(({ text }) => text.toLowerCase().startsWith(typed));
    // R relabels, except as a letter of the name that is being typed.
    const tries = [...(typedName === null ? [] : [typedName + key]), ...(key === "r" ? [] : [key])];
    const typed = tries.find(starting);
    if (typed || key !== "r") event.preventDefault();
    if (typed) {
      [typedName, menu.value] = [typed, starting(typed).value];
      return onLabelChange();
    }
  }
  if (key.startsWith("arrow")) typedName = null;
  if (!["enter", "r", "escape"].includes(key)) return;
  event.preventDefault();
  if (key === "escape") menu.value = newLabel(current);
  if (key === "escape" || (!event.repeat && decide("relabel"))) focusList();
}

const KEYS = {
  k: () => decide("keep"),
  r: () => decide("relabel"),
  d: () => decide("drop"),
  u: undo,
  y: redo,
  x: () => current && (tick(current, !ticked.has(current)), drawTicks()),
  w: () => (byId("whole").open = !byId("whole").open),
  l: () => (menu.focus(), menu.select?.()),
  "/": () => search.focus(),
};
const ARROWS = { arrowleft: -1, arrowright: 1, arrowup: -1, arrowdown: 1 };

function onKey(event) {
  const { target } = event;
  const key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (target === menu) return onLabelKey(event);
  const isMenu = target.matches("select");
  if (isMenu || target === search) {
    // Letters stay in a filter, and decide nothing. Its menu opens with Space.
    if (!["enter", "escape"].includes(key) && !(isMenu && key in ARROWS)) return;
    event.preventDefault();
    focusList();
  }
  if (key in ARROWS) {
    // A wide table needs the arrows itself, and outside the queue up and down scroll the page.
    if (target.matches(".scroll") || (/up|down/.test(key) && !byId("review").contains(target))) return;
    event.preventDefault();
    move(ARROWS[key]);
  } else if (key in KEYS) {
    event.preventDefault();
    if (!event.repeat) KEYS[key]();
  } else if (key === " " && target === list) event.preventDefault();
}

/** A button acts once: not on the second half of a double click, nor on a Space or Enter after it. */
function onPress(button, action) {
  button.addEventListener("click", (event) => {
    if (event.detail <= 1) action();
    focusList();
  });
}

let lastTicked;

function onListClick({ target, shiftKey }) {
  const one = cases.get(Number(target.closest("li")?.dataset.row));
  if (!one) return;
  if (target.matches(".tick")) {
    const [from, to] = [shown.indexOf(shiftKey && shown.includes(lastTicked) ? lastTicked : one), shown.indexOf(one)];
    const isTicked = !ticked.has(one);
    for (const other of shown.slice(Math.min(from, to), Math.max(from, to) + 1)) tick(other, isTicked);
    lastTicked = one;
    return drawTicks();
  }
  select(one);
  // On a phone the row's details lie above the list.
  const { top } = byId("sheet").getBoundingClientRect();
  if (top < 0 && byId("list").offsetTop > byId("sheet").offsetTop + byId("sheet").offsetHeight) byId("sheet").scrollIntoView();
}
