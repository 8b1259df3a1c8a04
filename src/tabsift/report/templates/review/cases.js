// The rows of the queue, their order, and the decision on each.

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
