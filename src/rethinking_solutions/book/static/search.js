// Ranks the records of site/search.py. The stemmer and the stop words are Sphinx's.
(() => {
  const LABEL = /^(m\d+\.\d+\w*|\d+[emhx]\d+|w\d+[a-z])$/;
  const OCCASION = /\b(20[12]\d)\b|\bweek ?(\d+)\b|\b([ab]\d)\b|\bproblem ?(\d)\b/g;
  const FILLERS = new Set([...stopwords, "exercise", "exercises", "solution", "problem", "homework", "chapter", "course"]);
  const MOST_SHOWN = 60;
  const stemmer = new Stemmer();
  const stems = new Map();
  const stem = (word) => stems.get(word) ?? stems.set(word, LABEL.test(word) ? word : stemmer.stemWord(word)).get(word);
  const words = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().match(/\bm\d+\.\d+\w*|[\p{L}\p{N}]+/gu) ?? [];

  for (const record of SEARCH_RECORDS) {
    record.fields = record.fields.map(([weight, text]) => [weight, ` ${words(text).map(stem).join(" ")} `]);
  }

  function score(record, terms) {
    const best = (text) => Math.max(0, ...record.fields.map(([weight, field]) => weight * field.includes(text)));
    // A word may be unfinished, but a label or a number must be whole.
    const found = terms.map((term) => best(` ${term} `) || (/^\D{3,}$/.test(term) ? best(` ${term}`) / 3 : 0));
    return found.includes(0) ? 0 : found.reduce((a, b) => a + b, 1) + best(` ${terms.join(" ")} `);
  }

  function search(query) {
    const occasion = [];
    const note = (_, ...parts) => {
      const place = parts.findIndex(Boolean);
      occasion.push([[0, 1, 1, 2][place], parts[place]]);
      return " ";
    };
    const isHomework = /\b(20[12]\d|week ?\d|homework)/i.test(query);
    const all = words(isHomework ? query.toLowerCase().replace(OCCASION, note) : query);
    const telling = all.filter((word) => !FILLERS.has(word));
    const terms = (telling.length || occasion.length ? telling : all).map(stem);
    const when = (record) => record.set?.find((set) => occasion.every(([place, value]) => set[place] === value));
    const order = (record) => (occasion.length ? when(record).join(" ") : "");
    return SEARCH_RECORDS.filter((record) => (occasion.length ? when(record) : terms.length))
      .map((record) => [score(record, terms), record])
      .filter(([points]) => points)
      .sort(([a, one], [b, other]) => b - a || order(one).localeCompare(order(other), "en", { numeric: true }))
      .map(([, record]) => record);
  }

  const input = document.querySelector(".rs-search input");
  function show() {
    const found = search(input.value);
    const count = found.length > MOST_SHOWN ? `The first ${MOST_SHOWN} of ${found.length} results` : `${found.length} result${found.length === 1 ? "" : "s"}`;
    const none = "Nothing was found. Try a label, a topic, a data set, or a year and week.";
    document.querySelector(".rs-search [role=status]").textContent = found.length ? count : input.value.trim() && none;
    const items = found.slice(0, MOST_SHOWN).map(({ title, url, page, excerpt }) => {
      const item = element("li");
      item.append(element("a", { href: url, textContent: title }), element("small", { textContent: page }), element("p", { textContent: excerpt }));
      return item;
    });
    document.getElementById("search-results").replaceChildren(...items);
  }
  input.value = (new URLSearchParams(location.search).get("q") ?? "").slice(0, input.maxLength);
  input.oninput = () => {
    history.replaceState(null, "", `?${new URLSearchParams({ q: input.value })}`);
    show();
  };
  input.focus();
  show();
})();
