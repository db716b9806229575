// Shows drawings from Python in place, and reports what the visitor does: see features/shared/live.py.
// Their markup is escaped already. Nothing here knows what a drawing is about.

// By a component's key: its element's state, and the newest drawing and those ahead that it was sent.
const inboxes = new Map();
let lastEvent = 0;

// Streamlit may call this for the components of one run in any order, and again with old data.
export default function ({ data, parentElement, setStateValue }) {
  if (!inboxes.has(data.mount)) inboxes.set(data.mount, { ahead: new Map() });
  const inbox = inboxes.get(data.mount);
  if (data.group) {
    inbox.ahead.set(data.group, { of: data.of, drawings: unpack(data) });
    return;
  }
  if (!inbox.newest || data.sent > inbox.newest.sent) inbox.newest = data;
  if (data.library) {
    if (!parentElement.contains(inbox.mount?.root ?? null)) {
      inbox.mount = new Mount(parentElement, data.library, inbox.ahead);
    }
    inbox.mount.report = (events) => setStateValue("events", events);
  }
  if (inbox.mount?.root.isConnected) inbox.mount.receive(inbox.newest);
}

function unpack({ pieces, drawings }) {
  const joined = (places) => places.map((at) => pieces[at]).join("");
  return drawings.map((drawing) => ({
    ...drawing,
    markup: joined(drawing.markup),
    figures: Object.entries(drawing.figures).map(([key, places]) => [key, joined(places)]),
  }));
}

class Mount {
  pending = []; // events that the server has not confirmed
  shownAhead = 0; // the last event whose result was shown without the server
  figures = new Map();
  isOpen = new Map(); // by a fold's key, since a drawing shown while searching has no folds

  constructor(parent, library, ahead) {
    this.library = library;
    this.ahead = ahead;
    this.root = parent.appendChild(document.createElement("div"));
    this.root.className = "rt-live";
    for (const type of ["click", "input", "change", "submit", "cancel", "keydown"]) {
      this.root.addEventListener(type, (event) => this[type](event, event.target), true);
    }
    // Plotly takes a touch for a drag. Kept from it, a tap arrives as mouse events.
    const withhold = (event) => event.target.closest("figure") && event.stopPropagation();
    this.root.addEventListener("touchstart", withhold, { capture: true, passive: true });
    new ResizeObserver(() => this.plot()).observe(this.root);
  }

  receive(data) {
    this.pending = this.pending.filter((event) => event.id > data.handled);
    if (data.handled >= this.shownAhead) this.show(unpack(data)[0]);
  }

  show({ subject, markup, figures }) {
    this.subject = subject;
    if (markup !== this.markup) {
      const folds = () => this.root.querySelectorAll(".rt-fold");
      for (const fold of folds()) this.isOpen.set(fold.dataset.key, fold.open);
      const parsed = document.createElement("template");
      parsed.innerHTML = this.markup = markup;
      for (const part of [...parsed.content.children]) {
        const old = this.root.querySelector(`[data-key="${part.dataset.key}"]`);
        old ? morph(old, part) : this.root.append(part);
      }
      for (const fold of folds()) fold.open = this.isOpen.get(fold.dataset.key);
    }
    for (const [key, figure] of figures) this.figures.set(key, figure);
    for (const field of this.root.querySelectorAll("input, select")) {
      const isAwaited = this.pending.some((event) => event.action === field.dataset.action);
      if (!isAwaited && field !== this.beingTyped) restore(field);
    }
    for (const dialog of this.root.querySelectorAll("dialog:not([open])")) dialog.showModal();
    for (const list of this.root.querySelectorAll(".rt-list")) revealLit(list);
    this.markBusy();
    this.plot();
  }

  markBusy() {
    this.root.setAttribute("aria-busy", this.pending.some((event) => event.id > this.shownAhead));
  }

  async plot() {
    if (!this.root.querySelector("figure")) return;
    if (!window.Plotly) await Promise.all(this.library.map((script) => import(location.origin + script)));
    const { color, fontFamily: family } = getComputedStyle(this.root);
    // Every width is read before any chart is drawn, so the page is laid out once.
    const places = [...this.root.querySelectorAll("figure > div")].map((place) => [place, place.clientWidth]);
    for (const [place, width] of places) {
      const figure = this.figures.get(place.parentElement.dataset.key);
      const wanted = [width, color, figure].join();
      if (!width || place.drawn === wanted) continue;
      const { data, layout } = JSON.parse(figure);
      const hoverlabel = { ...layout.hoverlabel, bgcolor: "#1b2230", font: { color: "#fff", family } };
      const fitted = { ...layout, width, hoverlabel, dragmode: false, font: { color, family } };
      Plotly.react(place, data, fitted, { displayModeBar: false, doubleClick: false });
      if (!place.drawn) {
        place.on("plotly_click", ({ points: [point] }) => {
          if (point.customdata?.[0] != null) this.send(place.parentElement, point.customdata[0]);
        });
      }
      place.drawn = wanted;
    }
  }

  send(element, value = null) {
    const { action, closes, scroll } = element.dataset;
    if (!action) return;
    lastEvent = Math.max(lastEvent + 1, Date.now());
    const ready = this.root.getAttribute("aria-busy") !== "true" && [...this.ahead.values()]
      .flatMap(({ of, drawings }) => (of === this.subject ? drawings : []))
      .find((drawing) => drawing.action === action && drawing.value === value);
    this.pending.push({ id: lastEvent, subject: this.subject, action, value });
    if (ready || closes) this.shownAhead = lastEvent;
    if (closes) element.closest("dialog")?.close();
    ready ? this.show(ready) : this.markBusy();
    if (scroll) reveal(this.root.querySelector(`[data-key="${scroll}"]`));
    // Unconfirmed events go again, as Streamlit drops a run that a newer one overtakes.
    const report = () => this.report([...this.pending]);
    ready ? requestAnimationFrame(() => setTimeout(report)) : report(); // what is ready is painted first
  }

  click(event, target) {
    const pick = target.closest("[data-pick]");
    const button = target.closest("button");
    if (pick) this.send(pick.closest("[data-action]"), Number(pick.dataset.pick));
    else if (button?.dataset.link) copyLink(button);
    else if (button) this.send(button);
  }

  input(event, field) {
    if (field.type !== "checkbox" && field.tagName === "INPUT") this.beingTyped = field;
    if (field.type === "search") this.send(field, field.value);
  }

  change(event, field) {
    this.beingTyped = null;
    if (field.type !== "search") this.send(field, field.type === "checkbox" ? field.checked : field.value);
  }

  submit(event, form) {
    event.preventDefault();
    this.send(form);
  }

  cancel(event, dialog) {
    this.send(dialog);
  }

  keydown(event, target) {
    const lines = [...(target.closest(".rt-rows")?.querySelectorAll("tr[data-pick]") ?? [])];
    const at = lines.indexOf(target);
    if (at < 0 && !(target.type === "search" && event.key === "ArrowDown")) return;
    const moves = { ArrowDown: at + 1, ArrowUp: at - 1, PageDown: at + 10, PageUp: at - 10, Home: 0, End: Infinity };
    if (event.key in moves) lines[Math.max(0, Math.min(moves[event.key], lines.length - 1))]?.focus();
    else if (event.key === "Enter" || event.key === " ") target.click();
    else return;
    event.preventDefault();
  }
}

// Makes `old` like `next`, and keeps its focus, scroll positions, open folds and charts.
function morph(old, next) {
  for (const { name } of [...old.attributes]) {
    if (!next.hasAttribute(name) && name !== "open") old.removeAttribute(name);
  }
  for (const { name, value } of next.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  if (old.tagName === "FIGURE") return;
  const identity = (node) => `${node.nodeName} ${node.dataset?.key}`;
  const unused = [...old.childNodes];
  const wanted = [...next.childNodes].map((child) => {
    const at = unused.findIndex((node) => identity(node) === identity(child));
    if (at < 0) return child;
    const [kept] = unused.splice(at, 1);
    if (kept.isEqualNode(child)) return kept;
    kept.nodeType === Node.ELEMENT_NODE ? morph(kept, child) : (kept.data = child.data);
    return kept;
  });
  for (const node of unused) {
    for (const chart of node.querySelectorAll?.(".js-plotly-plot") ?? []) Plotly.purge(chart);
    node.remove();
  }
  wanted.forEach((node, at) => old.childNodes[at] === node || old.insertBefore(node, old.childNodes[at] ?? null));
}

// Gives a field the value that the server drew it with.
function restore(field) {
  if (field.tagName === "SELECT") field.selectedIndex = [...field.options].findIndex((option) => option.defaultSelected);
  else if (field.type === "checkbox") field.checked = field.defaultChecked;
  else if (field.value !== field.defaultValue) field.value = field.defaultValue;
}

// Brings an element into view, and opens it if it is a fold.
function reveal(element) {
  if (element?.tagName === "DETAILS") element.open = true;
  const behavior = matchMedia("(prefers-reduced-motion: reduce)").matches ? "auto" : "smooth";
  element?.scrollIntoView({ behavior, block: "nearest" });
}

function revealLit(list) {
  const lit = list.querySelector(".rt-lit");
  const isNew = list.lit !== undefined && list.lit !== lit?.dataset.pick;
  list.lit = lit?.dataset.pick ?? null;
  if (!lit || !isNew || list.contains(document.activeElement)) return;
  const below = lit.offsetTop + lit.offsetHeight > list.scrollTop + list.clientHeight;
  if (below || lit.offsetTop < list.scrollTop) list.scrollTop = lit.offsetTop;
}

async function copyLink(button) {
  const link = `${location.origin}${location.pathname}?${button.dataset.link}`;
  try {
    await navigator.clipboard.writeText(link);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy link"), 2000);
  } catch {
    // Browsers withhold the clipboard from pages that are neither local nor HTTPS.
    window.prompt("Copy this link", link);
  }
}

// A menu stays open from one entry to the next, until a click elsewhere or Escape.
for (const type of ["click", "keydown"]) {
  document.addEventListener(type, (event) => {
    for (const menu of document.querySelectorAll(".rt-menu[open]")) {
      if (type === "click" ? !menu.contains(event.target) : event.key === "Escape") menu.open = false;
    }
  });
}
