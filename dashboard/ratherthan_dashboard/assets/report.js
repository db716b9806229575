// Draws a report's charts once. The sheet is as wide on screen as on paper, so none is redrawn.
for (const figure of document.querySelectorAll("figure")) {
  const { data, layout } = JSON.parse(figure.firstElementChild.textContent);
  const { color, fontFamily: family } = getComputedStyle(figure);
  const fitted = { ...layout, width: figure.clientWidth, font: { color, family } };
  figure.replaceChildren();
  Plotly.newPlot(figure, data, fitted, { staticPlot: true });
}
