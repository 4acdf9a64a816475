// Draws each figure as it nears the screen. plotly.js is fetched when the first one does.
const PLOTLY_URL = new URL("plotly.min.js", document.currentScript.src);
const NARROW = 520;
const STACKED_PANEL = 270;
const PLOTLY_SLIDER_HEIGHT = 110;
const drawings = new Map();
let plotlyLoaded;

const isShown = (box) => !box.closest("details:not([open])") && box.clientWidth > 0;

function loadPlotly() {
  plotlyLoaded ??= new Promise((onload, onerror) =>
    document.head.append(Object.assign(document.createElement("script"), { src: PLOTLY_URL, onload, onerror })),
  ).catch((error) => {
    plotlyLoaded = undefined;
    throw error;
  });
  return plotlyLoaded;
}

function offerRetry(box) {
  if (box.querySelector(".rs-retry")) return;
  const notice = element("p", { className: "rs-retry", textContent: "This figure could not be loaded. " });
  notice.append(element("button", { textContent: "Try again", onclick: () => refresh(figureBoxes) }));
  box.append(notice);
}

function stackPanels(layout) {
  const count = layout.meta.panels;
  const gap = 100 / (STACKED_PANEL * count);
  const step = (1 + gap) / count;
  for (let k = 0; k < count; k++) {
    layout[`xaxis${k ? k + 1 : ""}`].domain = [0, 1];
    layout[`yaxis${k ? k + 1 : ""}`].domain = [Math.max(0, 1 - (k + 1) * step + gap), 1 - k * step];
  }
  layout.height = STACKED_PANEL * count + 70;
}

// Side by side, only the leftmost panel needs the title and ticks of a shared y axis.
function dropRepeatedLabels(layout) {
  for (let k = 2; k <= layout.meta.panels; k++) {
    const axis = layout[`yaxis${k}`];
    const neighbour = layout[`yaxis${k > 2 ? k - 1 : ""}`];
    if (layout[`xaxis${k}`].domain[0] === 0) continue;
    if (axis.matches) axis.showticklabels = false;
    axis.name = axis.title?.text;
    if (axis.name === (neighbour.name ?? neighbour.title?.text)) delete axis.title;
  }
}

// Plotly neither wraps titles and category labels nor shrinks them.
function wrapLabels(data, layout, width) {
  const wrap = (text, room) => {
    if (typeof text !== "string" || text.includes("<")) return text;
    return text.replace(new RegExp(`(?=.{${room + 1}})(.{1,${room}}) `, "g"), "$1<br>");
  };
  const letters = (pixels) => Math.max(14, Math.floor(pixels / 7.2));
  const span = (axis) => (axis.domain ? axis.domain[1] - axis.domain[0] : 1);
  for (const [name, axis] of Object.entries(layout)) {
    if (!/^[xy]axis/.test(name)) continue;
    const beside = name[0] === "x" && layout.yaxis?.type === "category" ? 0.3 * width : 60;
    const length = name[0] === "x" ? width - beside : layout.height - 60;
    if (axis.title) axis.title.text = wrap(axis.title.text, letters(length * span(axis)));
    if (name[0] === "y" && axis.type === "category") {
      const labels = data.flatMap((trace) => (Array.isArray(trace.y) ? trace.y : []));
      axis.labelalias ??= Object.fromEntries(labels.map((text) => [text, wrap(text, letters(0.36 * width))]));
    }
  }
  for (const title of (layout.annotations ?? []).slice(0, layout.meta?.panels ?? 0)) {
    title.text = wrap(title.text, letters((width - 40) * span(layout.xaxis)));
  }
}

// A native control stands in for Plotly's slider, which has no keyboard support.
function addSlider(box, plot, slider) {
  const label = Object.assign(document.createElement("label"), { className: "rs-slider" });
  const text = document.createElement("span");
  const input = Object.assign(document.createElement("input"), { type: "range", max: slider.steps.length - 1 });
  input.value = box.dataset.step ?? slider.active ?? 0;
  input.oninput = () => {
    const step = slider.steps[(box.dataset.step = input.value)];
    text.textContent = (slider.currentvalue?.prefix ?? "") + step.label;
    input.setAttribute("aria-valuetext", step.label);
    Plotly[step.method](plot, ...step.args);
  };
  label.append(text, input);
  box.append(label);
  input.oninput();
}

// The legend sits above the plot, clear of the panels' titles, however many lines it takes.
function clearLegend(plot, layout) {
  const legend = plot.querySelector(".legend .bg");
  if (!legend || layout.legend?.y !== undefined) return;
  const top = Math.ceil(legend.getAttribute("height")) + (layout.meta?.panels ? 40 : 12);
  return Plotly.relayout(plot, { "margin.t": top, height: layout.height + Math.max(0, top - 65) });
}

async function draw(box) {
  const width = box.clientWidth;
  const source = box.querySelector("script");
  const { data, layout } = JSON.parse(source.textContent);
  const [slider] = layout.sliders ?? [];
  delete layout.sliders;
  layout.width = width;
  layout.height = (layout.height ?? 450) - (slider ? PLOTLY_SLIDER_HEIGHT : 0);
  if (layout.meta?.panels > 1) (width < NARROW ? stackPanels : dropRepeatedLabels)(layout);
  if (matchMedia("(pointer: coarse)").matches) layout.dragmode = false;
  wrapLabels(data, layout, width);
  const plot = document.createElement("div");
  box.querySelectorAll(".js-plotly-plot").forEach(Plotly.purge);
  box.replaceChildren(source, plot);
  box.dataset.width = width;
  await Plotly.newPlot(plot, data, layout, { displayModeBar: false });
  await clearLegend(plot, layout);
  if (slider) addSlider(box, plot, slider);
  for (const svg of plot.querySelectorAll(".main-svg")) {
    svg.setAttribute("viewBox", `0 0 ${width} ${svg.getAttribute("height")}`);
  }
  plot.style.setProperty("--ratio", width / plot.layout.height);
  box.classList.add("rs-drawn");
}

function drawIfStale(box) {
  if (isShown(box) && Number(box.dataset.width) !== box.clientWidth) drawings.set(box, draw(box));
  return drawings.get(box);
}

const figureBoxes = [...document.querySelectorAll(".rs-figure")];

async function drawOpenFigures() {
  const shown = figureBoxes.filter((box) => isShown(box));
  if (shown.length && !window.Plotly) await loadPlotly();
  await Promise.all(shown.map(drawIfStale));
}

const nearScreen = new Set();
function refresh(boxes) {
  for (const box of boxes.filter((box) => nearScreen.has(box) && isShown(box))) {
    loadPlotly().then(() => drawIfStale(box), () => offerRetry(box));
  }
}
const approach = new IntersectionObserver(
  (entries) => {
    for (const entry of entries) nearScreen[entry.isIntersecting ? "add" : "delete"](entry.target);
    refresh(entries.map((entry) => entry.target));
  },
  { rootMargin: "400px" },
);
figureBoxes.forEach((box) => approach.observe(box));

let resizing;
new ResizeObserver(() => {
  clearTimeout(resizing);
  resizing = setTimeout(() => refresh(figureBoxes), 150);
}).observe(document.querySelector("article") ?? document.body);

// Printing cannot wait for a download, so opening a fold with a figure starts it.
document.addEventListener(
  "toggle",
  (event) => event.target.open && event.target.querySelector(".rs-figure") && loadPlotly().catch(() => {}),
  true,
);
addEventListener("beforeprint", () => figureBoxes.filter((box) => window.Plotly && !drawings.has(box)).forEach(drawIfStale));
// The keyboard's shortcut can wait. From the browser's menu, a figure that has not come says so.
addEventListener("keydown", (event) => {
  if (event.key !== "p" || !(event.ctrlKey || event.metaKey) || !figureBoxes.some(isShown)) return;
  event.preventDefault();
  drawOpenFigures().catch(() => {}).then(() => print());
});
