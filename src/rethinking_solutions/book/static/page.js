// A page's controls, and printing.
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
  section.querySelector("h2").after(copyButton(section.id, label));
  fold.querySelector("summary").after(copyButton(fold.id, `the solution of ${label}`));
}

// The library copies through a hidden field, which takes the focus with it.
document.addEventListener("click", ({ target }) => {
  const button = target.closest(".copybtn");
  if (button) setTimeout(() => button.focus());
});

function saveNotebook(download, text) {
  element("a", { download, href: URL.createObjectURL(new Blob([text], { type: "application/x-ipynb+json" })) }).click();
}
if (location.protocol === "file:") {
  for (const link of document.querySelectorAll(".rs-controls a[download]")) {
    link.onclick = (event) => {
      event.preventDefault();
      document.head.append(element("script", { src: `${link.href}.js` }));
    };
  }
}

// Whatever scrolls sideways must show that it does, and be reachable by keyboard.
const scrolling = new ResizeObserver((entries) => {
  for (const { target } of entries) showOverflow(target);
});
function showOverflow(box) {
  if (box.scrollWidth > box.clientWidth) box.tabIndex = 0;
  box.classList.toggle("rs-more", box.scrollWidth - box.clientWidth - box.scrollLeft > 2);
  box.onscroll = () => showOverflow(box);
}
document.querySelectorAll("pre, .cell_output .output, div.math, .pst-scrollable-table-container").forEach((box) => scrolling.observe(box));

let screenTheme;
addEventListener("beforeprint", () => {
  screenTheme = document.documentElement.dataset.theme;
  document.documentElement.dataset.theme = "light";
});
addEventListener("afterprint", () => (document.documentElement.dataset.theme = screenTheme));

async function prepareForPrint(withSolutions) {
  folds.forEach((fold) => (fold.open = withSolutions));
  document.querySelectorAll(".rs-aside, .rs-setup").forEach((fold) => (fold.open = withSolutions));
  // In a PDF, a link to another page would point into the builder's own disk.
  document.querySelectorAll("a[href]:not([href^='http'], [href^='#'])").forEach((link) => link.removeAttribute("href"));
  await window.MathJax?.startup?.promise;
  await document.fonts.ready;
  await drawOpenFigures();
}
