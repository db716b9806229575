export default function ({ data, parentElement }) {
  let button = parentElement.querySelector("button");
  if (!button) {
    button = parentElement.appendChild(document.createElement("button"));
    button.className = "rt-button";
  }
  button.textContent = "Copy link";
  button.onclick = async () => {
    const link = `${location.origin}${location.pathname}?${new URLSearchParams(data)}`;
    try {
      await navigator.clipboard.writeText(link);
      button.textContent = "Copied";
      setTimeout(() => (button.textContent = "Copy link"), 2000);
    } catch {
      // Browsers withhold the clipboard from pages that are neither local nor HTTPS.
      window.prompt("Copy this link", link);
    }
  };
}
