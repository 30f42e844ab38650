// The wizard's form is drawn again by the server after each change. This keeps its controls in step.
{
  const wizard = document.getElementById("wizard");
  let unanswered = 0;
  let leaving = false;

  /** Shows what the server last drew, which morphing does not do for a control that someone has touched. */
  const showDrawnState = () => {
    for (const box of wizard.querySelectorAll("#wizard-form :is([type=checkbox], [type=radio])")) {
      box.checked = box.defaultChecked;
      box.indeterminate = box.hasAttribute("data-mixed");
    }
    for (const select of wizard.querySelectorAll("#wizard-form select")) {
      select.selectedIndex = Math.max(0, [...select.options].findIndex((option) => option.defaultSelected));
    }
  };

  /** @param {CustomEvent} event */
  const isOurs = (event) => event.target.id === "wizard-form";

  // A picker has thousands of boxes, so only the one that changed is sent.
  wizard.addEventListener("htmx:config:request", (event) => {
    if (!isOurs(event)) return;
    wizard.toggleAttribute("data-busy", ++unanswered > 0);
    const { sourceEvent, request } = event.detail.ctx;
    const control = sourceEvent.target;
    if (!control?.dataset?.pick) return;
    request.body.set("pick", control.dataset.pick);
    request.body.set("to", control.type !== "checkbox" ? control.value : control.checked ? "on" : "off");
  });

  wizard.addEventListener("htmx:finally:request", (event) => {
    if (!isOurs(event)) return;
    const { response, request, hx } = event.detail.ctx;
    leaving ||= Boolean(hx?.redirect);
    if (leaving) return;
    document.getElementById("wizard-offline").hidden = response?.status < 400;
    wizard.toggleAttribute("data-busy", --unanswered > 0);
    if (unanswered === 0) showDrawnState();
    if (request.submitter) document.querySelector("#wizard-offline:not([hidden]), #step-problem")?.scrollIntoView({ block: "center" });
  });

  // A second click on Launch must not follow the first.
  wizard.addEventListener("htmx:before:request", (event) => leaving && event.preventDefault());
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

  // With a new connection's form open, Next means saving it.
  wizard.addEventListener("click", (event) => {
    const save = event.target.id === "next" && wizard.querySelector("#new-connection .primary");
    if (!save) return;
    event.preventDefault();
    save.click();
  });

  // Each step is a new page. This saves a keyboard the way past the navigation.
  if (document.activeElement === document.body) document.getElementById("step-title").focus({ preventScroll: true });

  showDrawnState();
}
