// Draw the page. Users' text enters it only as text nodes, never as markup.

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** Never 1.00, which would claim a certainty that no column can give. */
const scoreOf = ({ line }) => Math.min(Number(line[SCORE]), 0.99).toFixed(2);

function drawItem(one) {
  const [state, given] = [stateOf(one), nameOf(one.line[LABEL])];
  const proposes = state === "relabel" || (state === "undecided" && one.kind !== "spot");
  const match = patterns.length && !headings(one).some(isFound) && one.cells.find(([, cell]) => isFound(cell));
  const change = proposes ? `${given} → ${nameOf(newLabel(one))}` : given;
  const badge = store.unsaved.has(one.row)
    ? element("span", "badge saving", "Saving")
    : element("span", `badge ${state}`, ACTIONS[state] ?? (one.kind === "spot" ? "Spot check" : scoreOf(one)));
  const text = element("span", "change", match ? `${match[0]}: ${match[1].slice(0, 80)}` : change);
  one.item.replaceChildren(element("span", "tick"), element("span", "row", one.row), text, badge);
  one.item.title = change;
}

function drawComparison({ row, kind, line, similar, columns }) {
  const tr = (name, cells, look = "") => element("tr", look, Object.assign(element("th", "", name), { title: name }), ...cells);
  const td = (look, cell, tag = "span") => Object.assign(element("td", look, element(tag, "", rounded(cell, 7) || "–")), { title: cell });
  const heads = [element("th", "own", `Row ${row}`), ...similar.map(([other]) => element("th", "", other))];
  const labels = [
    element("td", "own", element("b", kind === "flagged" ? "tag doubted" : "tag", nameOf(line[LABEL]))),
    ...similar.map(([, other, differs]) => element("td", "", element("b", differs && classes ? "tag differs" : "tag", other))),
  ];
  const features = columns.map(([name, points, [own, ...others]]) => {
    const cells = [td("own", own, points ? "mark" : "span"), ...others.map((cell) => td("", cell))];
    return tr(name, cells, [own, ...others].some((cell) => cell.length > 40) ? "wordy" : "");
  });
  byId("comparison").replaceChildren(
    element("thead", "", tr("Similar rows", heads)),
    element("tbody", "", tr(classes ? "Label" : "Value", labels), ...features),
  );
}

function drawWholeRow({ cells }) {
  const entry = ([name, cell]) => {
    const value = element("dd", "", element(isFound(cell) ? "mark" : "span", "", cell || "–"));
    return element("div", cell.length > 24 ? "wordy" : "", element("dt", "", name), value);
  };
  byId("cells").replaceChildren(...cells.map(entry));
  if (cells.some(([, cell]) => isFound(cell))) byId("whole").open = true;
}

function drawCase() {
  if (!current) return;
  const { row, kind, line } = current;
  const has = `Row ${row} ${classes ? "is labelled" : "holds"} ${quote(line[LABEL])}`;
  const pointing = `${has}, but its other columns point to ${quote(line[SUGGESTED])}`;
  byId("title").textContent = kind === "flagged" ? pointing : has;
  const [standing, meaning] = {
    flagged: ["Flagged", ` with a score of ${scoreOf(current)}. That is evidence, not proof.`],
    unflagged: ["Not flagged", `. Its score of ${scoreOf(current)} only places it in the queue.`],
    spot: ["Spot check", ", drawn at random to measure the noise. Judge it like any other row."],
    elsewhere: ["Decided earlier", ", so this page does not hold its cells."],
  }[kind];
  byId("standing").replaceChildren(element("b", "", standing), meaning);
  byId("standing").className = kind;
  byId("reason").textContent = plain(unguarded(line[REASON]));
  if (classes) offer(newLabel(current));
  menu.value = newLabel(current);
  for (const button of document.querySelectorAll("[data-decision]")) {
    button.setAttribute("aria-pressed", button.dataset.decision === stateOf(current));
  }
  byId("clear").hidden = isOpen(current);
  byId("comparison").hidden = byId("whole").hidden = kind === "elsewhere";
  drawComparison(current);
  drawWholeRow(current);
}

function offer(spelled) {
  if (spelled && ![...menu.options].some(({ value }) => value === spelled)) menu.add(new Option(nameOf(spelled), spelled));
}

function drawEnd() {
  const open = shown.filter(isOpen).length;
  const isFiltered = shown.length < queue.filter(isListed).length;
  const left = open ? `${count(open, "row")} above ${open === 1 ? "is" : "are"} still undecided.` : "Every row shown is decided.";
  byId("end-title").textContent = shown.length || !isFiltered ? "End of the queue" : "No row passes these filters";
  byId("end-text").textContent = shown.length ? left : "The search and the filters look only at the rows in the queue.";
  byId("back").hidden = !open;
}

function drawProgress() {
  const states = queue.filter(isListed).map(stateOf);
  const [keep, relabel, drop] = Object.keys(ACTIONS).map((action) => states.filter((state) => state === action).length);
  const decided = `${keep + relabel + drop}${served ? "" : ` of ${states.length}`} decided`;
  byId("progress").textContent = `${decided}: ${keep} keep, ${relabel} ${ACTIONS.relabel.toLowerCase()}, ${drop} drop`;
  byId("undo").disabled = !undoable.length;
  byId("redo").disabled = !redoable.length;

  // A file cannot estimate anew, so it goes by the latest decisions.
  const latest = [...decisions].filter(([row, { at }]) => at && cases.get(row).kind !== "spot");
  const wrong = latest.sort(([, a], [, b]) => a.at - b.at).slice(-20).filter(([, { decision }]) => decision !== "keep").length;
  const advice = wrong < 2 ? "That is below 1 in 10, so further review is unlikely to pay." : "Reviewing still pays.";
  byId("yield").textContent = `Of your last 20 rows, ${wrong} proved wrong. ${advice}`;
  byId("yield").hidden = served || latest.length < 20;
}

function drawTicks() {
  const tickable = shown.filter(isTickable);
  byId("ticked").textContent = ticked.size ? `${ticked.size} ticked` : `Tick all ${tickable.length}`;
  byId("all").checked = ticked.size > 0 && tickable.every((one) => ticked.has(one));
  byId("all").indeterminate = ticked.size > 0 && !byId("all").checked;
  for (const button of document.querySelectorAll("[data-bulk]")) button.disabled = !ticked.size;
}

function drawFacts(facts) {
  const fact = ([label, value, detail]) =>
    element("div", "", element("dt", "", label), element("dd", "", element("b", "", value), ` ${detail}`));
  document.querySelector(".facts").replaceChildren(...facts.map(fact));
}

/** Look at a case, or with none at the end of the queue. */
function select(one) {
  byId("case").hidden = !one;
  byId("end").hidden = !!one;
  if (!one) drawEnd();
  if (one === current) return;
  current?.item.setAttribute("aria-selected", false);
  current = one;
  one?.item.setAttribute("aria-selected", true);
  list.setAttribute("aria-activedescendant", one?.item.id ?? "");
  drawCase();
  scrollList();
}

/** Unlike scrollIntoView, this never moves the page itself. */
function scrollList() {
  const { offsetTop, offsetHeight } = current?.item ?? byId("last");
  const box = byId("list");
  box.scrollTop = Math.min(Math.max(box.scrollTop, offsetTop + 4 * offsetHeight - box.clientHeight), offsetTop);
}

/** Filter and sort, then look at the first of these cases that is shown. */
function refresh(...wanted) {
  shown = sorted(queue.filter((one) => passes(one) || (one === wanted[0] && isListed(one))));
  const same = shown.findIndex(({ item }, at) => item !== list.children[at]);
  const start = same < 0 ? shown.length : same;
  for (const item of [...list.children].slice(start)) item.remove();
  list.append(...shown.slice(start).map(({ item }) => item));
  drawProgress();
  drawTicks();
  select(wanted.find((one) => shown.includes(one)));
}
