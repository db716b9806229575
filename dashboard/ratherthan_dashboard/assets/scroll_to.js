export default function ({ data }) {
  const calm = matchMedia("(prefers-reduced-motion: reduce)").matches;
  document
    .querySelector(`.st-key-${data.key}`)
    ?.scrollIntoView({ behavior: calm ? "auto" : "smooth", block: "nearest" });
}
