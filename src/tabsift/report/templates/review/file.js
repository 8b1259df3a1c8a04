// Download the review file, and load one.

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
