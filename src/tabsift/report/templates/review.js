// The review queue, in a file or served. Users' text enters the page only as text nodes, never as markup.
"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("queue").textContent);
const { header, classes, served } = data;
const [ROW, DECISION, LABEL, SUGGESTED, SCORE, REASON] = Array(6).keys();
const ACTIONS = { keep: "Keep", relabel: classes ? "Relabel" : "Change", drop: "Drop" };
const [search, menu, list] = ["search", "label", "suspects"].map(byId);

/** By row: `{ decision, label, given, at }`. Labels are spelled as the review file spells them. */
let decisions = new Map();
/** Every case in the order of the queue, those that pass the filters, and the one being looked at. */
let [queue, shown, current] = [[], [], undefined];
const cases = new Map();
const ticked = new Set();
/** Steps to take back and to take again. Each is `{ said, before, after }`, the last two by row. */
const [undoable, redoable] = [[], []];

// Words

const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
/** Control characters, and the marks that reorder text, would disguise a cell. */
const plain = (text) => text.replace(/[\0-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, " ");
const unguarded = (cell) => cell.replace(/^'/, "");
const compare = new Intl.Collator(undefined, { numeric: true }).compare;

/** A long fraction, cut to so many digits. */
const rounded = (cell, digits) => (/^-?\d{1,6}\.\d{10,}$/.test(cell) ? `${Number(Number(cell).toPrecision(digits))}` : cell);

function nameOf(spelled) {
  const name = classes ? plain(unguarded(spelled)) : rounded(plain(spelled), 12);
  return name.length > 80 ? `${name.slice(0, 50)}…${name.slice(-29)}` : name;
}

const quote = (spelled) => (classes ? `“${nameOf(spelled)}”` : nameOf(spelled));

function describe(row, choice) {
  if (!choice) return `cleared the decision on row ${row}`;
  if (choice.decision === "drop") return `dropped row ${row}`;
  if (choice.decision === "keep") return `kept row ${row} as ${quote(choice.given)}`;
  return `changed row ${row} from ${quote(choice.given)} to ${quote(choice.label)}`;
}

function say(text, tone = "news") {
  Object.assign(byId("said"), { textContent: text[0].toUpperCase() + text.slice(1), className: tone });
}

function warn(text) {
  Object.assign(byId("unsaved"), { textContent: text, hidden: !text });
}

/** A typed number in the review's spelling. Under the decimal `mark`, 1,234 is ambiguous unless `groups`. */
function readNumber(typed, mark = ".", groups = false) {
  const text = unguarded(typed.normalize("NFKC").trim()).replace(/[\s'’]/g, "").replace("−", "-");
  const under = (point) => {
    const group = point === "." ? "," : ".";
    const form = new RegExp(`^[+-]?(\\d*|[1-9]\\d{0,2}([${group}]\\d{3})+)([${point}]\\d*)?(e[+-]?\\d+)?$`, "i");
    return form.test(text) && /\d/.test(text) ? Number(text.replaceAll(group, "").replace(point, ".")) : NaN;
  };
  const readings = [...new Set([mark, ".", ","].map(under).filter(Number.isFinite))];
  if (!readings.length) throw new Error(`“${nameOf(typed)}” is not a number.`);
  if (readings.length > 1 && !text.includes(mark) && !groups) {
    throw new Error(`“${typed}” may mean ${readings.join(" or ")}. Write it with no thousands mark.`);
  }
  return String(readings[0]);
}

const sameLabel = (a, b) => (classes ? a === b : Number(a) === Number(b));

// Cases

function enter(made) {
  const { row, line, more } = made;
  const cells = [...line.slice(...data.quoted).map(unguarded), ...more];
  made.cells = made.kind === "elsewhere" ? [] : data.names.map(([name, at]) => [name, plain(cells[at])]);
  made.item = Object.assign(document.createElement("li"), { id: `row-${row}`, role: "option", className: made.kind });
  made.item.dataset.row = row;
  cases.set(row, made);
  drawItem(made);
  return made;
}

/** Give each decided row that the queue lacks a place, so that it is counted and downloaded with the rest. */
function enterDecided() {
  const added = [...decisions].filter(([row]) => !cases.has(row)).map(([row, { given, label }]) => {
    const line = Object.assign(header.map(() => ""), { [ROW]: `${row}`, [LABEL]: given, [SUGGESTED]: label ?? "" });
    if (data.tie) line[line.length - 1] = `r${row}${data.tie}`;
    return enter({ row, kind: "elsewhere", line, more: [], similar: [], columns: [] });
  });
  queue = served ? [...added, ...queue] : [...queue, ...added];
}

const stateOf = ({ row }) => decisions.get(row)?.decision ?? "undecided";
const isOpen = (one) => stateOf(one) === "undecided";
const isListed = (one) => one.kind !== "elsewhere" || !isOpen(one);
const newLabel = ({ row, line }) => decisions.get(row)?.label ?? line[SUGGESTED];

/** A choice for a row labelled `given`. To give a row its own label is to keep it. */
function choose(given, decision, label) {
  if (decision === "relabel" && !sameLabel(label, given)) return { decision, label, given, at: Date.now() };
  return { decision: decision === "drop" ? "drop" : "keep", given, at: Date.now() };
}

const sameChoice = (a, b) => a?.decision === b?.decision && a?.label === b?.label;
const asDecisions = (listed) =>
  new Map(listed.map(([row, decision, label, given]) => [row, { decision, label: label || undefined, given }]));

/** Take the decisions as they are stored, which another tab or program may have changed. */
function adopt(stored) {
  const changed = [...new Set([...decisions.keys(), ...stored.keys()])].filter(
    (row) => !sameChoice(decisions.get(row), stored.get(row)),
  );
  for (const row of changed) stored.has(row) ? decisions.set(row, stored.get(row)) : decisions.delete(row);
  enterDecided();
  for (const row of changed) drawItem(cases.get(row));
  if (changed.includes(current?.row)) drawCase();
}

// Saving, for a file: in the browser, under a key that holds the table's fingerprint.

const inBrowser = {
  name: `tabsift:${data.key}`,
  unsaved: new Map(),

  use(action) {
    try {
      return action(JSON.parse(localStorage.getItem(this.name)) ?? {});
    } catch {
      warn("This browser cannot store decisions here. Download them before you leave or reload.");
    }
  },

  load() {
    const stored = asDecisions(data.decisions);
    for (const [key, choice] of this.use(Object.entries) ?? []) {
      const row = Number(key);
      if (choice) stored.set(row, { ...choice, given: cases.get(row)?.line[LABEL] ?? choice.given ?? "" });
      else stored.delete(row);
    }
    adopt(stored);
  },

  save(changes) {
    this.use((stored) => {
      for (const [row, choice] of changes) stored[row] = choice ?? null;
      localStorage.setItem(this.name, JSON.stringify(stored));
    });
  },

  start() {
    this.load();
    window.addEventListener("storage", () => (this.load(), refresh(current)));
  },
};

// Saving, when served: one request at a time, so that they reach the disk in order. No key waits for one.

const onServer = {
  /** By row, a ticket for each decision that is not yet known to be on disk. */
  unsaved: new Map(),
  tickets: 0,

  async ask(path, options) {
    const response = await fetch(`${path}${location.search}${options?.query ?? ""}`, options).catch(() => {
      throw new Error("tabsift review is not running.");
    });
    if (!response.ok) throw new Error(await response.text());
    return response;
  },

  save(changes) {
    for (const row of changes.keys()) this.unsaved.set(row, ++this.tickets);
    this.send();
  },

  async send() {
    this.drawState();
    if (this.isSending || !this.unsaved.size) return;
    this.isSending = true;
    const sent = [...this.unsaved];
    const changes = sent.map(([row]) => [row, decisions.get(row)?.decision ?? "", decisions.get(row)?.label ?? ""]);
    try {
      const headers = { "Content-Type": "application/json" };
      await this.ask("decisions", { method: "POST", headers, body: JSON.stringify(changes) });
      for (const [row, ticket] of sent) if (this.unsaved.get(row) === ticket) this.unsaved.delete(row);
      for (const [row] of sent) if (cases.has(row)) drawItem(cases.get(row));
      warn("");
      this.rank();
    } catch (error) {
      warn(`Not saved: ${error.message} This page keeps trying. You can also download the review, and load it later.`);
      await new Promise((resume) => setTimeout(resume, 1000));
    }
    this.isSending = false;
    this.send();
  },

  async rank() {
    this.isStale = true;
    if (this.isRanking) return;
    this.isRanking = true;
    while (this.isStale) {
      this.isStale = false;
      const [tickets, wasSaved] = [this.tickets, !this.unsaved.size];
      try {
        const query = `&skipped=${passed().filter(isOpen).length}`;
        const answer = await (await this.ask("queue", { query })).json();
        if (wasSaved && tickets === this.tickets) adopt(asDecisions(answer.decisions));
        rerank(answer.cases);
        drawFacts(answer.facts);
      } catch (error) {
        if (!this.unsaved.size) warn(`The queue could not be ranked again: ${error.message}`);
      }
    }
    this.isRanking = false;
  },

  drawState() {
    const n = this.unsaved.size;
    byId("saved").textContent = n ? `${count(n, "decision")} not saved yet` : `Saved to ${data.file}`;
    byId("saved").className = n ? "behind" : "";
  },

  start() {
    adopt(asDecisions(data.decisions));
    this.drawState();
    window.addEventListener("beforeunload", (event) => this.unsaved.size && event.preventDefault());
    document.addEventListener("visibilitychange", () => document.hidden || this.rank());
  },
};

const store = served ? onServer : inBrowser;

/** The queue up to the row being looked at. */
const passed = () => queue.slice(0, current ? queue.indexOf(current) + 1 : queue.findLastIndex((one) => !isOpen(one)) + 1);

/** Put a new ranking behind the row being looked at. That row, and all above it, stay just as they are. */
function rerank(ranked) {
  const fixed = new Set(passed());
  const held = queue.filter((one) => fixed.has(one) || !isOpen(one) || ticked.has(one) || store.unsaved.has(one.row));
  const rows = new Set(held.filter(isListed).map(({ row }) => row));
  const fresh = ranked.filter(({ row }) => !rows.has(row));
  queue = held.filter(isListed);
  for (const row of cases.keys()) if (!rows.has(row)) cases.delete(row);
  queue.push(...fresh.map(enter));
  byId("last").textContent = fresh.length ? "More rows follow as you go" : "End of the queue";
  refresh(current, current ? undefined : queue.slice(queue.length - fresh.length).find(passes));
}

// The review file

function reviewFile() {
  const quoted = (cell) => (/[,;|\t"\r\n]|^ | $/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
  const lines = queue.filter(isListed).map((one) => {
    const decision = decisions.get(one.row)?.decision ?? "";
    return Object.assign([...one.line], { [DECISION]: decision, [SUGGESTED]: newLabel(one) });
  });
  return [header, ...lines].map((line) => line.map(quoted).join(",") + "\n").join("");
}

function download() {
  const href = URL.createObjectURL(new Blob([reviewFile()], { type: "text/csv;charset=utf-8" }));
  Object.assign(document.createElement("a"), { href, download: data.file }).click();
}

function parseCsv(text, separator) {
  const lines = [[]];
  const cell = new RegExp(`(?: *"((?:[^"]|"")*)" *|([^${separator}\\r\\n]*))([${separator}]|\\r\\n?|\\n|$)`, "g");
  for (const [, quoted, bare, end] of text.matchAll(cell)) {
    lines.at(-1).push(quoted?.replaceAll('""', '"') ?? bare);
    if (end !== separator) lines.push([]);
  }
  return lines;
}

/** The class that a cell means, with or without its guard, despite case, spaces, or 3.0 for 3. */
function readClass(typed) {
  const folded = (text) => unguarded(text.trim()).replace(/\s+/g, " ").normalize().toLowerCase();
  const known = [...menu.options].map(({ value }) => value);
  const only = (found) => (found.length === 1 ? found[0] : undefined);
  return (
    known.find((name) => name === typed) ??
    only(known.filter((name) => unguarded(name) === unguarded(typed.trim()))) ??
    only(known.filter((name) => folded(name) === folded(typed))) ??
    only(known.filter((name) => folded(name) === folded(typed).replace(/(\d)[.,]0+$/, "$1")))
  );
}

/** The decisions in a review of this table, however a spreadsheet saved it as text. */
function readReview(bytes) {
  if (bytes[0] === 0x50 && bytes[1] === 0x4b) throw new Error("It is a workbook. Save it as CSV first.");
  const decoded = new TextDecoder({ 0xff: "utf-16le", 0xfe: "utf-16be" }[bytes[0]] ?? "utf-8").decode(bytes);
  const text = decoded.includes("\ufffd") ? new TextDecoder("windows-1252").decode(bytes) : decoded;
  const tidy = (line) => line.map((cell) => cell.normalize("NFKC").trim().toLowerCase());
  const isHeader = (line) => ["row", "decision", "suggested"].every((name) => tidy(line).includes(name));
  const lines = [...",;\t|"].map((separator) => parseCsv(text, separator)).find((parsed) => parsed.some(isHeader));
  if (!lines) throw new Error("It is not a review.");
  const start = lines.findIndex(isHeader);
  const names = tidy(lines[start]);
  const stamp = names.findIndex((name) => /^tabsift-review-v[12]:/.test(name));
  const table = (name = "") => name.toLowerCase().split(":").slice(1, 3).join();
  if (table(names[stamp]) !== table(data.tie && header.at(-1))) throw new Error("It was made for another table or target.");

  const column = (name) => lines.slice(start + 1).map((line) => line[names.indexOf(name)] ?? "");
  const [rows, actions, labels, suggestions, ties] = ["row", "decision", "label", "suggested", names[stamp]].map(column);
  const mark = column("score").some((score) => score.includes(",")) ? "," : ".";
  const groups = labels.some((label) => label.includes(mark === "," ? "." : ","));
  const readLabel = (typed) => (classes ? readClass(typed) : /\d/.test(typed) ? readNumber(typed, mark, groups) : undefined);
  const found = new Map();
  tidy(actions).forEach((decision, at) => {
    const row = Number(data.tie ? ties[at].match(/\d+/) : rows[at]);
    const refuse = (why) => {
      throw new Error(`The line for row ${nameOf(rows[at])} ${why}.`);
    };
    if (!decision) return;
    const spellings = [rows[at], rows[at].replace(/[.,]0*\s*$/, "")].map((typed) => typed.replace(/\D/g, ""));
    const isTied = !data.tie || ties[at].trim().toLowerCase() === `r${row}${data.tie}`;
    if (!isTied || !spellings.includes(`${row}`)) refuse("has been parted from its row");
    if (!Object.hasOwn(ACTIONS, decision)) refuse(`has the decision “${nameOf(decision)}”`);
    const [own, typed] = [cases.get(row)?.line[LABEL], readLabel(labels[at])];
    const label = decision === "relabel" ? readLabel(suggestions[at]) : "";
    if (label === undefined) refuse(`is to become “${nameOf(suggestions[at])}”, which is not a label of the table`);
    // A spreadsheet saves only the digits that it shows.
    const isTyped = (other) => (classes ? other === typed : Math.abs(other - typed) <= 1e-5 * Math.abs(other) + 0.0051);
    if (own && typed && decision !== "drop" && !isTyped(own) && !(label && isTyped(label))) {
      refuse("has its label changed, where a new label belongs under “suggested”");
    }
    const choice = { ...choose(own, decision, label), given: own ?? typed ?? "" };
    if (!sameChoice(found.get(row) ?? choice, choice)) refuse("appears twice, with different decisions");
    found.set(row, choice);
  });
  return found;
}

async function loadReview(file) {
  try {
    const loaded = readReview(new Uint8Array(await file.arrayBuffer()));
    const replaced = [...loaded].filter(([row, choice]) => !sameChoice(decisions.get(row) ?? choice, choice));
    const rows = replaced.slice(0, 8).map(([row]) => row).join(", ") + (replaced.length > 8 ? " and more" : "");
    const differing = replaced.length ? `, replacing yours on row${replaced.length > 1 ? "s" : ""} ${rows}` : "";
    act(loaded, `loaded ${count(loaded.size, "decision")} from ${plain(file.name)}${differing}`);
    refresh(queue.find((one) => isOpen(one) && passes(one)));
  } catch (error) {
    say(`${plain(file.name)} was not loaded. ${error.message}`, "trouble");
  }
}

// Searching and filtering

/** A pattern for each word of the search. A number matches only whole, so 125 does not find 41250. */
let patterns = [];

function readSearch() {
  patterns = search.value.split(/\s+/).filter(Boolean).map((word) => {
    const literal = word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
    return new RegExp(/^\d+$/.test(word) ? `(?<![\\d.,])${literal}(?!\\d)` : literal, "i");
  });
}

const isFound = (text) => patterns.some((pattern) => pattern.test(text));
const headings = (one) => [`${one.row}`, nameOf(one.line[LABEL]), nameOf(newLabel(one))];

function passes(one) {
  const [given, state] = [byId("given").value, byId("state").value];
  const holds = (pattern) => [...headings(one), ...one.cells.map(([, cell]) => cell)].some((text) => pattern.test(text));
  return (
    isListed(one) && (!given || one.line[LABEL] === given) && (!state || stateOf(one) === state) && patterns.every(holds)
  );
}

function sorted(some) {
  const order = byId("order").value;
  if (!order) return some;
  const key = ({ row, line }) => (order === "row" ? row : line[order === "label" ? LABEL : SUGGESTED]);
  const byName = classes && order !== "row";
  return some.sort((a, b) => (byName ? compare(unguarded(key(a)), unguarded(key(b))) : key(a) - key(b)));
}

function filter() {
  readSearch();
  queue.forEach(drawItem);
  const named = cases.get(Number(search.value.match(/^\s*(\d+)\s*$/)?.[1]));
  const matching = sorted(queue.filter(passes));
  for (const one of ticked) if (!passes(one)) tick(one, false);
  refresh(...[named, current, matching.find(isOpen), matching[0]].filter((one) => one && passes(one)));
  drawCase();
}

// Drawing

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

// Deciding

function record(changes) {
  for (const [row, choice] of changes) choice ? decisions.set(row, choice) : decisions.delete(row);
  store.save(changes);
  enterDecided();
  for (const row of changes.keys()) if (cases.has(row)) drawItem(cases.get(row));
  drawCase();
}

/** Record these choices by row, as one step that can be undone. */
function act(after, said) {
  undoable.push({ said, after, before: new Map([...after.keys()].map((row) => [row, decisions.get(row)])) });
  redoable.length = 0;
  record(after);
  say(`${said}.`);
}

/** The next undecided row after the one being looked at. */
const nextOpen = () => shown.slice(shown.indexOf(current) + 1).find(isOpen);

/** Decide the row being looked at, and say whether that was possible. */
function decide(decision, movesOn = true) {
  if (!current) return false;
  let label;
  try {
    if (decision === "relabel") label = classes ? menu.value : readNumber(menu.value);
    if (label === "") throw new Error("Pick the new label first.");
  } catch (error) {
    say(`Row ${current.row} was not changed. ${error.message}`, "trouble");
    return false;
  }
  const choice = decision && choose(current.line[LABEL], decision, label);
  tick(current, false);
  act(new Map([[current.row, choice]]), describe(current.row, choice));
  refresh(movesOn ? nextOpen() : current);
  return true;
}

/** A spot check has no suggestion worth accepting, and decided unseen it would falsify the noise rate. */
const isTickable = (one) => isOpen(one) && one.kind !== "spot";

function tick(one, isTicked) {
  if (isTicked && !["spot", "elsewhere"].includes(one.kind)) ticked.add(one);
  else ticked.delete(one);
  one.item.setAttribute("aria-checked", ticked.has(one));
}

function decideTicked(decision) {
  const choices = [...ticked].map((one) => [one.row, choose(one.line[LABEL], decision, newLabel(one))]);
  for (const one of ticked) tick(one, false);
  const did = decision === "keep" ? "rejected the suggestion for" : "accepted the suggestion for";
  act(new Map(choices), `${did} ${count(choices.length, "row")}`);
  refresh(current && isOpen(current) ? current : (nextOpen() ?? shown.find(isOpen)));
}

function step(from, to, side, verb) {
  const taken = from.pop();
  if (!taken) return say(`There is nothing to ${verb.toLowerCase()} on this visit.`);
  to.push(taken);
  record(taken[side]);
  say(`${verb}: ${taken.said}.`);
  refresh(cases.get(taken[side].keys().next().value) ?? current, current);
}

const undo = () => step(undoable, redoable, "before", "Undo");
const redo = () => step(redoable, undoable, "after", "Redo");

function move(by) {
  const at = (current ? shown.indexOf(current) : shown.length) + by;
  if (at >= 0) select(shown[at]);
  if (served && at > shown.length - 10) store.rank();
}

// Keys and clicks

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

for (const spelled of [...(classes ?? [])].sort((a, b) => compare(unguarded(a), unguarded(b)))) {
  for (const choices of [menu, byId("given")]) choices.add(new Option(nameOf(spelled), spelled));
}
for (const id of ["search", "order", "given", "state"]) byId(id).addEventListener("input", () => (filter(), scrollList()));
for (const button of document.querySelectorAll("[data-decision]")) onPress(button, () => decide(button.dataset.decision));
for (const button of document.querySelectorAll("[data-bulk]")) onPress(button, () => decideTicked(button.dataset.bulk));
onPress(byId("clear"), () => decide(undefined, false));
onPress(byId("back"), () => select(shown.find(isOpen)));
onPress(byId("load"), () => byId("picker").click());
onPress(byId("download"), download);
byId("undo").addEventListener("click", () => (undo(), focusList()));
byId("redo").addEventListener("click", () => (redo(), focusList()));
byId("all").addEventListener("change", ({ target }) => {
  for (const one of shown) tick(one, target.checked && (isTickable(one) || ticked.has(one)));
  drawTicks();
});
byId("picker").addEventListener("change", async ({ target }) => {
  if (target.files.length) await loadReview(target.files[0]);
  target.value = "";
});
menu.addEventListener("focus", () => (typedName = ""));
menu.addEventListener("click", () => (typedName = null));
menu.addEventListener("change", () => ((typedName = null), onLabelChange()));
list.addEventListener("click", onListClick);
document.addEventListener("keydown", onKey);

queue = data.cases.map(enter);
store.start();
refresh(queue.find(isOpen));
