// Two repairs to Streamlit's page, made once in each tab.
if (!Object.hasOwn(history, "pushState")) {
  // It adds an entry to the history for each change of path or query, so one click can make three,
  // and Back would land on half a view. Only the first after an action is added.
  // A quick click can come before this script.
  let hasActed = navigator.userActivation?.isActive ?? false;
  for (const action of ["pointerdown", "keydown", "click"]) {
    addEventListener(action, () => { hasActed = true; }, true);
  }
  history.pushState = (...entry) => {
    History.prototype[hasActed ? "pushState" : "replaceState"].apply(history, entry);
    hasActed = false;
  };

  // After a long disconnection it leaves the old page up, whose buttons the server no longer knows.
  // A move in the history, even to the same place, has it draw the page again.
  const app = document.querySelector('[data-testid="stApp"]');
  new MutationObserver(() => {
    if (app.dataset.testConnectionState === "CONNECTED") {
      dispatchEvent(new PopStateEvent("popstate"));
    }
  }).observe(app, { attributeFilter: ["data-test-connection-state"] });
}
