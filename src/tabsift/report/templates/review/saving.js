// Where decisions are kept: in the browser for a file, and on disk when served.

/** Under a key that holds the table's fingerprint. */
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

/** One request at a time, so that they reach the disk in order. No key waits for one. */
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
