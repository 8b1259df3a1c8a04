// Decide rows, one by one or ticked together, and undo that.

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
