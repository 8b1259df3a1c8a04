// Search, filter and sort the queue.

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
