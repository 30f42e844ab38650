// Small enhancements. Every page still works without them.

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-copy]");
  if (!button) return;
  const text = button.parentElement.querySelector("pre");
  try {
    await navigator.clipboard.writeText(text.textContent);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  } catch {
    getSelection().selectAllChildren(text); // plain HTTP has no clipboard
  }
});

document.addEventListener("submit", (event) => {
  const { confirm, detail, danger } = event.target.dataset;
  if (!confirm) return;
  event.preventDefault();
  // Send a copy: a live update may give the form another table's name while the dialog is open.
  const form = event.target.cloneNode(true);
  const dialog = document.getElementById("confirm");
  document.getElementById("confirm-title").textContent = confirm;
  document.getElementById("confirm-detail").textContent = detail;
  document.getElementById("confirm-yes").textContent = form.querySelector("button").textContent;
  document.getElementById("confirm-yes").classList.toggle("danger", danger !== undefined);
  dialog.returnValue = "";
  dialog.onclose = () => {
    if (dialog.returnValue !== "yes") return;
    form.hidden = true;
    delete form.dataset.confirm;
    document.body.appendChild(form).requestSubmit();
  };
  dialog.showModal();
});

// The server does not know which menu or list someone has unfolded.
htmx.config.morphIgnore.push("open");

/** @param {Element} [except] a node whose menu stays open */
function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (menu.contains(except ?? null)) continue;
    menu.open = false;
    if (!except) menu.querySelector("summary").focus();
  }
}
document.addEventListener("click", ({ target }) => closeMenus(target));
document.addEventListener("keyup", ({ key, target }) => key === "Tab" && !target.closest("dialog") && closeMenus(target));
document.addEventListener("keydown", ({ key }) => key === "Escape" && !document.querySelector("dialog[open]") && closeMenus());
