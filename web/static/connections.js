// Ties the server's findings to the fields of a connection's form.

/**
 * Marks the fields that the findings name, and moves to the first.
 * @param {HTMLFormElement} form
 */
function markMistakes(form) {
  for (const field of form.elements) field.removeAttribute("aria-invalid");
  for (const mistake of form.querySelectorAll("[data-field]")) {
    const field = document.getElementById(mistake.dataset.field);
    field?.setAttribute("aria-invalid", "true");
    field?.closest("details")?.setAttribute("open", "");
  }
  form.querySelector("[aria-invalid]")?.focus({ preventScroll: true });
}

// The server would refuse a larger form unread, and the page would reload without what was typed.
const maxConnectionFormBytes = 512 << 10;

document.addEventListener("input", ({ target: field }) => {
  if (!field.form?.matches(".connection-form")) return;
  const tooLarge = new URLSearchParams(new FormData(field.form)).toString().length > maxConnectionFormBytes * 0.9;
  for (const other of field.form.elements) other.setCustomValidity("");
  if (tooLarge) field.setCustomValidity("This is too long: all the fields together can hold about 400 KiB.");
});

document.addEventListener("htmx:finally:request", ({ target: form, detail }) => {
  if (!form.matches?.(".connection-form")) return;
  const findings = form.querySelector(".findings");
  if (!(detail.ctx.response?.status < 400)) findings.replaceChildren(form.querySelector("template").content.cloneNode(true));
  markMistakes(form);
  findings.scrollIntoView({ block: "nearest" });
});
