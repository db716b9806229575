export default function ({ data }) {
  // The page is drawn many times with the same file, which is saved only once.
  const saved = (window.ratherthanSaved ??= new Set());
  if (saved.has(data.id)) return;
  saved.add(data.id);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([data.content], { type: data.mime }));
  link.download = data.name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
