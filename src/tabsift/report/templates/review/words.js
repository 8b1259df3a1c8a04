// Labels and numbers as people read and type them, and what the page says to them.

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
