// The page's data, and the state that the other files share.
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
