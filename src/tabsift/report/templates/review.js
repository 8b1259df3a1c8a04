// The audit's review queue. Users' text enters the page only as text nodes, never as markup.
"use strict";

const byId = (id) => document.getElementById(id);
const { key, header, classes, suspects } = JSON.parse(byId("queue").textContent);
const [DECISION, SUGGESTED] = ["decision", "suggested"].map((name) => header.indexOf(name));
const BADGES = { keep: "Keep", relabel: "Relabel", drop: "Drop" };
const classNames = new Map(classes);

/** By row: `{ decision, label }`, with the label spelled as the review file spells it. */
let decisions = {};
/** Earlier states of `decisions`, one row at a time. */
const undoable = [];
let shown = [];
let current;

// Storage. The key holds the table's fingerprint, so decisions never reach another table.

function withStorage(use) {
  try {
    use(localStorage, `tabsift:${key}`);
  } catch {
    byId("unsaved").hidden = false;
  }
}

function load() {
  withStorage((storage, name) => (decisions = JSON.parse(storage.getItem(name)) ?? {}));
}

function record(suspect, choice) {
  decisions[suspect.row] = choice;
  withStorage((storage, name) => storage.setItem(name, JSON.stringify(decisions)));
}

// The review file

function reviewFile() {
  const quoted = (cell) => (/[,;|\t"\r\n]|^ | $/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
  const lines = suspects.map((suspect) => {
    const line = [...suspect.line];
    const choice = decisions[suspect.row];
    line[DECISION] = choice?.decision ?? "";
    line[SUGGESTED] = choice?.label ?? line[SUGGESTED];
    return line;
  });
  return [header, ...lines].map((line) => line.map(quoted).join(",") + "\n").join("");
}

function download() {
  const href = URL.createObjectURL(new Blob([reviewFile()], { type: "text/csv;charset=utf-8" }));
  Object.assign(document.createElement("a"), { href, download: byId("download").dataset.name }).click();
}

// Drawing

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

const percent = (score) => (score > 0.995 ? ">99%" : `${Math.round(100 * score)}%`);
const stateOf = (suspect) => decisions[suspect.row]?.decision ?? "undecided";
const newLabel = (suspect) => decisions[suspect.row]?.label ?? suspect.line[SUGGESTED];

function drawItem(suspect) {
  const state = stateOf(suspect);
  const change = `${suspect.label} → ${classNames.get(newLabel(suspect)) ?? suspect.rival}`;
  suspect.item.replaceChildren(
    element("span", "row", suspect.row),
    element("span", "change", change),
    element("span", `badge ${state}`, BADGES[state] ?? percent(suspect.score)),
  );
}

function drawComparison({ row, label, similar, columns }) {
  const line = (name, cells) => element("tr", "", element("th", "", name), ...cells);
  const heads = [element("th", "own", `Row ${row}`), ...similar.map(([other]) => element("th", "", other))];
  const labels = [
    element("td", "own", element("b", "tag doubted", label)),
    ...similar.map(([, other, differs]) => element("td", "", element("b", differs ? "tag differs" : "tag", other))),
  ];
  const features = columns.map(([name, points, [own, ...others]]) =>
    line(name, [
      element("td", "own", element(points ? "mark" : "span", "", own || "–")),
      ...others.map((cell) => element("td", "", cell || "–")),
    ]),
  );
  byId("comparison").replaceChildren(
    element("thead", "", line("Similar rows", heads)),
    element("tbody", "", line("Label", labels), ...features),
  );
}

function select(suspect) {
  current?.item.setAttribute("aria-selected", false);
  current = suspect;
  byId("case").hidden = !suspect;
  byId("nothing").hidden = !!suspect;
  if (!suspect) return;

  const { item } = suspect;
  const list = byId("suspects");
  item.setAttribute("aria-selected", true);
  list.setAttribute("aria-activedescendant", item.id);
  // Unlike scrollIntoView, this never moves the page itself.
  const lowest = item.offsetTop + 2 * item.offsetHeight - list.clientHeight;
  list.scrollTop = Math.min(Math.max(list.scrollTop, lowest), item.offsetTop);

  byId("title").replaceChildren(
    `Row ${suspect.row} is labelled “${suspect.label}”, but may be “${suspect.rival}” `,
    element("small", "", `${percent(suspect.score)} likely wrong`),
  );
  byId("reason").textContent = suspect.reason;
  byId("label").value = newLabel(suspect);
  for (const button of document.querySelectorAll("[data-decision]")) {
    button.setAttribute("aria-pressed", button.dataset.decision === stateOf(suspect));
  }
  drawComparison(suspect);
}

/** Filter and sort, then select the first of these suspects that is still shown. */
function refresh(...wanted) {
  const [search, order, given, state] = ["search", "order", "given", "state"].map((id) => byId(id).value);
  const words = search.toLowerCase().split(/\s+/);
  const passes = (suspect) =>
    (!given || suspect.label === given) &&
    (!state || stateOf(suspect) === state) &&
    words.every((word) => suspect.text.includes(word));
  shown = suspects.filter(passes); // They come with the likeliest first.
  if (order === "row") shown.sort((a, b) => a.row - b.row);
  else if (order !== "score") shown.sort((a, b) => a[order].localeCompare(b[order], undefined, { numeric: true }));
  const list = byId("suspects");
  if (shown.length !== list.children.length || shown.some(({ item }, at) => item !== list.children[at])) {
    list.replaceChildren(...shown.map(({ item }) => item));
  }

  const count = (wantedState) => suspects.filter((suspect) => stateOf(suspect) === wantedState).length;
  const decided = `${suspects.length - count("undecided")} of ${suspects.length} decided`;
  byId("progress").textContent = `${decided}: ${count("keep")} keep, ${count("relabel")} relabel, ${count("drop")} drop`;
  select(wanted.find((suspect) => shown.includes(suspect)) ?? shown[0]);
}

// Deciding

function decide(decision) {
  if (!current) return;
  const label = decision === "relabel" ? byId("label").value || current.line[SUGGESTED] : undefined;
  const at = shown.indexOf(current);
  undoable.push([current, decisions[current.row]]);
  record(current, { decision, label });
  drawItem(current);
  refresh(shown[at + 1], current);
}

/** Take back the last decision, or with none from this visit, that on the selected row. */
function undo() {
  const [suspect, choice] = undoable.pop() ?? [current, undefined];
  if (!suspect) return;
  record(suspect, choice);
  drawItem(suspect);
  refresh(suspect, current);
}

function move(step) {
  select(shown[shown.indexOf(current) + step] ?? current);
}

function onKey(event) {
  const { target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (target.matches("#search, #label")) {
    if (event.key !== "Escape" && event.key !== "Enter") return;
    if (event.key === "Enter" && target.id === "label") decide("relabel");
    byId("suspects").focus({ preventScroll: true });
    event.preventDefault();
    return;
  }
  const actions = {
    k: () => decide("keep"),
    r: () => decide("relabel"),
    d: () => decide("drop"),
    u: undo,
    l: () => byId("label").focus(),
    "/": () => byId("search").focus(),
  };
  // A menu or a wide table needs the arrows itself, and outside the queue up and down scroll the page.
  if (!target.matches("select, .scroll")) {
    const [back, forward] = [() => move(-1), () => move(1)];
    Object.assign(actions, { arrowleft: back, arrowright: forward });
    if (byId("review").contains(target)) Object.assign(actions, { arrowup: back, arrowdown: forward });
  }
  const action = actions[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action();
}

function redraw() {
  load();
  suspects.forEach(drawItem);
  refresh(current, suspects.find((suspect) => stateOf(suspect) === "undecided"));
}

for (const suspect of suspects) {
  suspect.item = Object.assign(document.createElement("li"), { id: `row-${suspect.row}`, role: "option" });
  suspect.item.addEventListener("click", () => select(suspect));
  const own = suspect.columns.map(([, , cells]) => cells[0]);
  const quoted = suspect.line.slice(header.indexOf("score") + 2, -1);
  suspect.text = [suspect.row, suspect.label, suspect.rival, ...own, ...quoted].join(" ").toLowerCase();
}
for (const [spelled, name] of classes) byId("label").add(new Option(name, spelled));
for (const label of new Set(suspects.map((suspect) => suspect.label).sort())) byId("given").add(new Option(label, label));

for (const id of ["search", "order", "given", "state"]) byId(id).addEventListener("input", () => refresh());
for (const button of document.querySelectorAll("[data-decision]")) {
  button.addEventListener("click", () => decide(button.dataset.decision));
}
byId("undo").addEventListener("click", undo);
byId("download").addEventListener("click", download);
document.addEventListener("keydown", onKey);
window.addEventListener("storage", redraw); // Another tab decided something.
redraw();
