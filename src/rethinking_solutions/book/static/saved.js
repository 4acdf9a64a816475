// "My answers": how much of the page is done, and export, import and clear.
(() => {
  const LARGEST_FILE_MB = 2;
  const controls = document.querySelector(".rs-controls");
  if (!controls || !entries.length) return;
  const panel = element("details", {
    className: "rs-saved",
    innerHTML: `<summary>My answers <span></span></summary><div><p></p>
      <button type="button">Export as CSV</button><button type="button">Import</button><button type="button">Clear</button>
      <input type="file" accept=".csv,.tsv,.txt,text/csv" hidden><p role="status"></p></div>`,
  });
  controls.after(panel);
  const [exporting, importing, clearing] = panel.querySelectorAll("button");
  const [about, status] = panel.querySelectorAll("p");
  const picker = panel.querySelector("input");
  const counted = (count) => `${count} ${count === 1 ? "result" : "results"}`;

  function show() {
    const done = entries.filter((section) => section.dataset.progress === "done").length;
    const refused = memory.isRefused();
    panel.querySelector("span").textContent = `${done} of ${entries.length} done${refused ? ", not saved" : ""}`;
    about.textContent = refused
      ? "This browser will not store your answers. Export them before you leave the page."
      : "Your answers for the whole book are kept in this browser, and sent nowhere.";
  }
  show();
  memory.onResults(show);

  exporting.onclick = () => {
    const results = memory.all("result");
    const href = URL.createObjectURL(new Blob([resultsFile.write(results)], { type: "text/csv" }));
    element("a", { href, download: "rethinking-answers.csv" }).click();
    status.textContent = `Exported ${counted(results.length)}.`;
  };

  async function textOf(file) {
    if (file.size > LARGEST_FILE_MB * 1e6) throw new Error(`It is over ${LARGEST_FILE_MB} MB, which no export is.`);
    const text = await file.text();
    if (/[\0\ufffd]/.test(text)) throw new Error("Save it as “CSV UTF-8” and try again.");
    return text;
  }

  importing.onclick = () => picker.click();
  picker.onchange = async () => {
    try {
      const results = resultsFile.read(await textOf(picker.files[0]));
      let older = 0;
      for (const [id, result] of results) {
        if (memory.get("result", id)?.time > result.time) older++;
        else memory.set("result", id, result, { quietly: true });
      }
      memory.announce();
      status.textContent = `Imported ${counted(results.length - older)}.${older ? ` Kept ${counted(older)} that this browser has from later.` : ""}`;
    } catch (error) {
      status.textContent = `Nothing was imported from that file. ${error.message}`;
    }
    picker.value = "";
  };

  clearing.onclick = () => {
    if (!confirm("Clear your answers and ticks for the whole book? Export them first to keep a copy.")) return;
    document.querySelectorAll(".rs-solution, .rs-hint").forEach((fold) => (fold.open = false));
    memory.clear();
    status.textContent = "Cleared.";
  };
})();
