// Keeps #live current, and changes what it shows without loading the page again.
if (document.getElementById("live")) {
  const live = document.getElementById("live");
  const offline = document.getElementById("offline");
  const [silenceLimit, typingPause] = [7000, 150];
  let address = new URL(live.getAttribute("hx-get"), location);
  let silence, typing;
  let leaving = false;

  // A page that has stopped updating must not go on looking healthy.
  const expectUpdate = () => {
    offline.hidden = true;
    clearTimeout(silence);
    silence = setTimeout(() => (offline.hidden = leaving), silenceLimit);
  };
  expectUpdate();
  live.addEventListener("htmx:after:request", (event) => {
    if (event.detail.ctx.response?.status === 200) expectUpdate();
  });

  /** @param {URL} next the same page, with other choices */
  const show = (next) => {
    address = next;
    history.replaceState(null, "", next);
    htmx.trigger(live, "refresh");
  };
  live.addEventListener("htmx:config:request", ({ target, detail }) => {
    if (target === live) detail.ctx.request.action = address.pathname + address.search;
  });

  live.addEventListener("click", (event) => {
    const link = event.target.closest("a[data-live-link]");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    show(new URL(link.href));
  });

  live.addEventListener("input", ({ target }) => {
    if (!target.closest("[data-live-search]")) return;
    clearTimeout(typing);
    typing = setTimeout(() => {
      const next = new URL(address);
      next.searchParams.set(target.name, target.value);
      next.searchParams.delete("page");
      show(next);
    }, typingPause);
  });

  /** @param {boolean} value whether an action is on its way. An update could reload the page under it. */
  const setLeaving = (value) => {
    leaving = value;
    live.inert = value;
    document.body.classList.toggle("leaving", value);
  };
  window.addEventListener("submit", (event) => {
    if (event.target.matches("[data-live-search]")) event.preventDefault();
    else if (!event.defaultPrevented && event.target.method === "post") setLeaving(true);
  });
  for (const stage of ["htmx:before:request", "htmx:before:response"]) {
    live.addEventListener(stage, (event) => leaving && event.preventDefault());
  }
  window.addEventListener("pageshow", () => setLeaving(false));
  window.navigation?.addEventListener("navigateerror", () => setLeaving(false));
}
