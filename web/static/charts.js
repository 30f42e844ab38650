// The server draws the charts. This reads values off them, by pointer or by the arrow keys.
{
  /** The step under the cursor, which is shared by the page's charts. */
  let step = null;

  /** @param {HTMLElement} chart */
  const readingsOf = (chart) => chart.dataset.readings.split("|");

  const showStep = () => {
    for (const chart of document.querySelectorAll(".chart")) {
      const [cursor, output, readings] = [chart.querySelector(".cursor"), chart.querySelector("output"), readingsOf(chart)];
      cursor.hidden = step === null;
      if (step === null) {
        output.value = "";
        continue;
      }
      step = Math.max(0, Math.min(step, readings.length - 1));
      const seconds = Number(chart.dataset.step);
      const time = new Date((Number(chart.dataset.from) + step * seconds) * 1000).toLocaleString([], {
        hour: "2-digit", minute: "2-digit", hourCycle: "h23", timeZone: "UTC",
        ...(seconds < 60 ? { second: "2-digit" } : { weekday: "short" }),
      });
      cursor.style.left = `${(100 * (step + 0.5)) / readings.length}%`;
      output.value = `${readings[step] || "no report"} at ${time} UTC`;
    }
  };

  /** @param {number | null} to */
  const moveTo = (to) => {
    if (to === step) return;
    step = to;
    showStep();
  };

  document.addEventListener("pointermove", ({ target, clientX }) => {
    const plot = target.closest?.(".plot");
    if (!plot) return moveTo(null);
    const { left, width } = plot.getBoundingClientRect();
    moveTo(Math.floor(((clientX - left) / width) * readingsOf(plot.parentElement).length));
  });

  document.addEventListener("keydown", (event) => {
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!direction || event.altKey || !event.target.matches(".chart")) return;
    event.preventDefault();
    moveTo((step ?? readingsOf(event.target).length) + direction);
  });

  document.addEventListener("focusout", () => moveTo(null));
  document.addEventListener("htmx:after:swap", showStep);
}
