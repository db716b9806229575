// `data` is markup from markup.py, in which every user's value is escaped.
export default function ({ data, parentElement, setTriggerValue }) {
  let list = parentElement.querySelector(".rt-list");
  if (!list) {
    list = parentElement.appendChild(document.createElement("div"));
    list.className = "rt-list";
  }
  const focused = list.contains(document.activeElement) && document.activeElement.dataset.pick;
  list.innerHTML = data;
  if (focused) list.querySelector(`[data-pick="${focused}"]`)?.focus({ preventScroll: true });

  const lit = list.querySelector(".rt-lit");
  if (lit) {
    const hidden = lit.offsetTop < list.scrollTop
      || lit.offsetTop + lit.offsetHeight > list.scrollTop + list.clientHeight;
    if (hidden && list.dataset.lit !== lit.dataset.pick) list.scrollTop = lit.offsetTop;
    list.dataset.lit = lit.dataset.pick;
  }

  list.onclick = (event) => {
    const button = event.target.closest("[data-pick]");
    if (button) setTriggerValue("picked", button.dataset.pick);
  };
}
