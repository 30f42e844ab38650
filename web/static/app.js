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
  const { confirm, detail } = event.target.dataset;
  if (!confirm) return;
  event.preventDefault();
  // Send a copy: a live update may give the form another table's name while the dialog is open.
  const form = event.target.cloneNode(true);
  const dialog = document.getElementById("confirm");
  document.getElementById("confirm-title").textContent = confirm;
  document.getElementById("confirm-detail").textContent = detail;
  document.getElementById("confirm-yes").textContent = form.querySelector("button").textContent;
  dialog.returnValue = "";
  dialog.onclose = () => {
    if (dialog.returnValue !== "yes") return;
    form.hidden = true;
    document.body.appendChild(form).submit();
  };
  dialog.showModal();
});

// A page that has stopped updating must not go on looking healthy.
if (document.getElementById("live")) {
  const offline = document.getElementById("offline");
  let timer;
  const expectUpdate = () => {
    offline.hidden = true;
    clearTimeout(timer);
    timer = setTimeout(() => (offline.hidden = false), 7000);
  };
  document.addEventListener("htmx:after:request", ({ detail }) => {
    if (detail.ctx.response?.status === 200) expectUpdate();
  });
  expectUpdate();
}
