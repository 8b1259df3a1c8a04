// Connect the controls, and show the queue.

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
