// Downloads a file that the server has built. Streamlit may run this again, as for a new theme.
const saved = new Set();

export default function ({ data: { id, name, mime, content } }) {
  if (saved.has(id)) return;
  saved.add(id);
  const text = atob(content);
  const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
  const href = URL.createObjectURL(new Blob([bytes], { type: mime }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
