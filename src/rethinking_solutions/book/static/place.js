// Where the reader is: addresses, the folds that are open, and the place on the page.
(() => {
  const SAVE_AFTER_MS = 150;
  const page = location.pathname.split("/").pop();
  const blocks = (section) => [...section.querySelectorAll(":scope > :not(section), :scope > details[open] > *")];

  for (const section of entries) {
    const seen = {};
    for (const fold of section.querySelectorAll("details")) {
      const kind = fold.classList[0] ?? "fold";
      const id = `${section.id.toUpperCase()} ${kind} ${(seen[kind] = (seen[kind] ?? 0) + 1)}`;
      if (memory.get("open", id)) fold.open = true;
      fold.addEventListener("toggle", () => memory.set("open", id, fold.open || null));
    }
  }

  // An entry's address leads to its task with the solution shut; any within a fold opens that.
  function follow() {
    const id = location.hash.slice(1);
    const target = document.getElementById(id) ?? document.getElementById(id.toLowerCase());
    if (entries.includes(target)) target.querySelector(".rs-solution")?.removeAttribute("open");
    for (let fold = target?.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
    target?.scrollIntoView({ behavior: "instant" });
  }

  // A place is told by the block at the top of the window, since heights change as maths is set.
  function here() {
    const above = (node) => node.getClientRects().length && node.getBoundingClientRect().top <= 1;
    const section = [...document.querySelectorAll("article section[id]")].filter(above).pop();
    const block = section && blocks(section).filter(above).pop();
    if (!block) return { section: "", block: 0, offset: scrollY };
    return { section: section.id, block: blocks(section).indexOf(block), offset: -block.getBoundingClientRect().top };
  }

  function returnTo({ section: id, block, offset }) {
    const section = document.getElementById(id);
    const start = section ? scrollY + (blocks(section)[block] ?? section).getBoundingClientRect().top : 0;
    scrollTo({ top: start + offset, behavior: "instant" });
  }

  function remember() {
    const place = here();
    history.replaceState({ ...history.state, place }, "");
    memory.set("place", page, place);
  }

  const go = (place) => (place ? returnTo(place) : follow());
  addEventListener("hashchange", () => history.state?.place || follow());
  addEventListener("popstate", ({ state }) => state?.place && returnTo(state.place));
  document.addEventListener("click", ({ target }) => {
    const link = target.closest("a");
    // On a phone, Contents is a dialog that would go on covering the page.
    link?.closest("dialog")?.close();
    if (location.hash && link?.href === location.href) follow();
  });
  if (!entries.length) return follow();

  // The history holds this tab's place, for a reload or Back. A new visit resumes from the last.
  history.scrollRestoration = "manual";
  const start = history.state?.place ?? (location.hash ? null : memory.get("place", page));
  let landed = true;
  let saving;
  go(start);
  for (const type of ["wheel", "pointerdown", "keydown", "hashchange"]) addEventListener(type, () => (landed = false), { passive: true });
  addEventListener("load", async () => {
    await Promise.allSettled([window.MathJax?.startup?.promise, document.fonts.ready]);
    if (landed) go(start);
  });
  addEventListener("beforeunload", remember);
  for (const type of ["scroll", "toggle"]) {
    addEventListener(type, () => (clearTimeout(saving), (saving = setTimeout(remember, SAVE_AFTER_MS))), true);
  }
})();
