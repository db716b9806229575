// Plotly takes a touch for a drag: the page cannot scroll, and a tap selects the point that was
// tapped before. Kept from Plotly, a tap arrives as the mouse events that the browser makes of it.
export default function () {
  const withhold = (event) => event.target.closest?.(".js-plotly-plot") && event.stopPropagation();
  document.addEventListener("touchstart", withhold, { capture: true, passive: true });
  return () => document.removeEventListener("touchstart", withhold, { capture: true });
}
