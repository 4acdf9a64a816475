// The answer boxes, the ticks for entries that have none, and the marks of progress.
const entries = [...document.querySelectorAll(".rs-solution")].map((fold) => fold.closest("section"));
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
const saveResult = (id, typed, verdict) => memory.set("result", id, { typed, verdict, time: new Date().toISOString() });

// Each of these two gives a function that shows what is saved, and tells whether it is done.
function answerBox(form, label) {
  const id = `${label} ${form.dataset.name}`;
  const rule = JSON.parse(form.dataset.rule);
  const input = form.querySelector("input");
  const output = form.querySelector("output");
  form.parentElement.hidden = false;
  input.oninput = () => (input.value ? saveResult(id, input.value, "unchecked") : memory.set("result", id, null));
  form.onsubmit = (event) => {
    event.preventDefault();
    if (input.value) saveResult(id, input.value, judge(input.value, rule).kind);
    else input.focus();
  };
  return () => {
    const saved = memory.get("result", id);
    const typed = String(saved?.typed ?? "");
    // Judged afresh, since the key may have been corrected or the answer imported.
    const { kind = "", message = "" } = typed && saved.verdict !== "unchecked" ? judge(typed, rule) : {};
    if (input.value !== typed) input.value = typed;
    if (output.textContent !== message) output.textContent = message;
    output.dataset.verdict = kind;
    if (kind && kind !== saved.verdict && document.hasFocus()) memory.set("result", id, { ...saved, verdict: kind }, { quietly: true });
    return kind === "agrees";
  };
}

function tickBox(section, label) {
  const tick = element("input", { type: "checkbox" });
  const wrapper = element("label", { className: "rs-tick" });
  wrapper.append(tick, `I have done ${label}`);
  section.querySelector(".rs-solution").before(wrapper);
  tick.onchange = () => (tick.checked ? saveResult(label, "", "ticked") : memory.set("result", label, null));
  return () => (tick.checked = Boolean(memory.get("result", label)));
}

for (const section of entries) {
  const label = section.id.toUpperCase();
  const boxes = [...section.querySelectorAll(".rs-check")].map((form) => answerBox(form, label));
  const parts = boxes.length ? boxes : [tickBox(section, label)];
  const marks = [...document.querySelectorAll(`.bd-toc a[href="#${section.id}"]`)].map((link) =>
    link.appendChild(element("span", { className: "rs-mark", hidden: true })),
  );
  function show() {
    const done = parts.filter((part) => part()).length;
    section.dataset.progress = done === parts.length ? "done" : done ? "partly done" : "";
    for (const mark of marks) {
      mark.hidden = !done;
      mark.setAttribute("role", "img");
      mark.setAttribute("aria-label", (mark.title = section.dataset.progress));
    }
  }
  show();
  memory.onResults(show);
}

for (const form of document.querySelectorAll(".rs-try .rs-check")) {
  const show = answerBox(form, form.closest(".rs-try").dataset.entry);
  show();
  memory.onResults(show);
}

// Links in the map and in a page's index name their entry's boxes.
function markLinks() {
  const results = new Map(memory.all("result"));
  for (const link of document.querySelectorAll("a[data-entry]")) {
    const { entry, boxes } = link.dataset;
    const parts = boxes ? boxes.split(" ").map((name) => results.get(`${entry} ${name}`)?.verdict === "agrees") : [results.has(entry)];
    link.dataset.progress = parts.every(Boolean) ? "done" : parts.some(Boolean) ? "partly done" : "";
    link.setAttribute("aria-description", link.dataset.progress);
  }
}
markLinks();
memory.onResults(markLinks);
