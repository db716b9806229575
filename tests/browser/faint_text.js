// Lists the visible text whose contrast is below WCAG's level AA, and counts all that was judged.
() => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const parent = (node) => node.parentElement ?? node.getRootNode().host;
  const ancestry = (element) => (element ? [...ancestry(parent(element)), element] : []);
  const descendants = (root) =>
    [...root.querySelectorAll("*")].flatMap((each) => [
      each,
      ...(each.shadowRoot ? descendants(each.shadowRoot) : []),
    ]);

  // The canvas mixes the layers, and reads every notation for a colour.
  function luminance(layers) {
    for (const [colour, opacity] of [["white", 1], ...layers]) {
      Object.assign(canvas, { fillStyle: colour, globalAlpha: opacity }).fillRect(0, 0, 1, 1);
    }
    const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data]
      .map((level) => level / 255)
      .map((level) => (level <= 0.04045 ? level / 12.92 : ((level + 0.055) / 1.055) ** 2.4));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  }

  function shapesBehind(label) {
    const { x, y, width, height } = label.getBoundingClientRect();
    const [across, down] = [x + width / 2, y + height / 2];
    const covers = ({ left, right, top, bottom }) =>
      left < across && across < right && top < down && down < bottom;
    return [...label.ownerSVGElement.querySelectorAll("path, rect")]
      .filter((shape) => shape.compareDocumentPosition(label) & Node.DOCUMENT_POSITION_FOLLOWING)
      .filter((shape) => covers(shape.getBoundingClientRect()))
      .map((shape) => getComputedStyle(shape))
      .filter(({ fill }) => fill.startsWith("rgb"))
      .map(({ fill, fillOpacity, opacity }) => [fill, fillOpacity * opacity]);
  }

  function words(element) {
    if (element.matches("textarea, input:not([type=checkbox], [type=radio], [type=range])")) {
      return element.value;
    }
    const own = [...element.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE);
    return own.map((node) => node.data).join("").trim();
  }

  const [faint, shown] = [[], { opacityProperty: true, visibilityProperty: true }];
  let judged = 0;
  for (const element of descendants(document.body)) {
    const style = getComputedStyle(element);
    const size = parseFloat(style.fontSize);
    const isShown = element.checkVisibility(shown) && element.getBoundingClientRect().width > 1;
    const isDisabled = element.closest("[disabled], [data-disabled], [aria-disabled=true]");
    if (!words(element) || !isShown || !size || isDisabled) continue;
    const styles = ancestry(element).map((each) => getComputedStyle(each));
    const isDrawn = element instanceof SVGElement;
    const ground = styles.map((each) => [each.backgroundColor, 1]);
    ground.push(...(isDrawn ? shapesBehind(element) : []));
    const opacity = styles.reduce((product, each) => product * each.opacity, 1);
    const ink = isDrawn ? [style.fill, opacity * style.fillOpacity] : [style.color, opacity];
    const [dark, light] = [luminance(ground), luminance([...ground, ink])].sort((a, b) => a - b);
    const ratio = (light + 0.05) / (dark + 0.05);
    const isLarge = size >= 24 || (size >= 18.66 && style.fontWeight >= 700);
    if (ratio < (isLarge ? 3 : 4.5)) faint.push(`${ratio.toFixed(2)}: ${words(element)}`);
    judged += 1;
  }
  return { faint, judged };
}
