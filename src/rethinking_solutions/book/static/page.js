// A page's controls, search results and printing.
const folds = [...document.querySelectorAll(".rs-solution")];

for (const toggle of document.querySelectorAll(".rs-toggle")) {
  const allOpen = () => folds.every((fold) => fold.open);
  toggle.hidden = false;
  toggle.onclick = () => {
    const open = !allOpen();
    folds.forEach((fold) => (fold.open = open));
  };
  document.addEventListener("toggle", () => (toggle.textContent = `${allOpen() ? "Close" : "Open"} all solutions`), true);
}

function copyButton(id, subject) {
  const button = Object.assign(document.createElement("button"), { className: "rs-copy", textContent: "Copy link" });
  button.setAttribute("aria-label", `Copy link to ${subject}`);
  button.onclick = async () => {
    const address = new URL(`#${id}`, document.querySelector("link[rel=canonical]")?.href ?? location.href);
    address.search = "";
    try {
      await navigator.clipboard.writeText(address.href);
      button.textContent = "Copied";
      setTimeout(() => (button.textContent = "Copy link"), 2000);
    } catch {
      prompt("Copy this link", address.href);
    }
  };
  return button;
}

for (const fold of folds) {
  const section = fold.closest("section");
  const label = section.id.toUpperCase();
  section.querySelector("h2").append(copyButton(section.id, label));
  fold.querySelector("summary").after(copyButton(fold.id, `the solution of ${label}`));
}

// Sphinx labels a hit on an exercise with its chapter's title, and lists such hits backwards.
const searchResults = document.getElementById("search-results");
if (searchResults && window.EXERCISE_TITLES) {
  const tidying = new MutationObserver(() => {
    for (const [anchor, title] of Object.entries(EXERCISE_TITLES).reverse()) {
      const [link, ...repeats] = searchResults.querySelectorAll(`li > a[href$="#${anchor}"]`);
      if (!link) continue;
      link.textContent = title;
      link.closest("ul").prepend(link.parentElement);
      repeats.forEach((repeat) => repeat.parentElement.remove());
    }
    tidying.takeRecords();
  });
  tidying.observe(searchResults, { childList: true, subtree: true });
}

addEventListener("load", () => {
  if (!searchResults && !location.hash) SphinxHighlight.highlightSearchWords();
});

// Whatever scrolls sideways must be reachable by keyboard.
const scrolling = new ResizeObserver((entries) => {
  for (const { target } of entries) if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
});
document.querySelectorAll("pre, .cell_output .output, div.math, .pst-scrollable-table-container").forEach((box) => scrolling.observe(box));

let screenTheme;
addEventListener("beforeprint", () => {
  screenTheme = document.documentElement.dataset.theme;
  document.documentElement.dataset.theme = "light";
});
addEventListener("afterprint", () => (document.documentElement.dataset.theme = screenTheme));

async function prepareForPrint(withSolutions) {
  folds.forEach((fold) => (fold.open = withSolutions));
  // In a PDF, a link to another page would point into the builder's own disk.
  document.querySelectorAll("a[href]:not([href^='http'], [href^='#'])").forEach((link) => link.removeAttribute("href"));
  await window.MathJax?.startup?.promise;
  await document.fonts.ready;
  await drawOpenFigures();
}
