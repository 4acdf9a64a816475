// What the browser keeps for the reader, in the format that docs/saved-answers.md gives.
// Each thing has a key of its own, so that two tabs never write over each other's work.
const memory = (() => {
  const FORMAT = 1;
  const book = new URL("..", document.currentScript.src).pathname;
  const prefix = `rethinking-solutions ${FORMAT} ${book} `;
  const unsaved = new Map();
  const listeners = [];
  const changed = (kind) => listeners.forEach((listener) => listener(kind));

  function attempt(action, otherwise) {
    try {
      return action();
    } catch {
      return otherwise;
    }
  }

  function write(key, value) {
    const saved = attempt(() => {
      if (value === null) localStorage.removeItem(key);
      else localStorage.setItem(key, JSON.stringify(value));
      return true;
    });
    if (saved) unsaved.delete(key);
    else unsaved.set(key, value);
  }

  const read = (key) => (unsaved.has(key) ? unsaved.get(key) : attempt(() => JSON.parse(localStorage.getItem(key)), null));
  const keys = (start) =>
    [...new Set([...attempt(() => Object.keys(localStorage), []), ...unsaved.keys()])].filter((key) => key.startsWith(start));

  addEventListener("storage", ({ key }) => {
    if (key === null || key.startsWith(prefix)) changed(key?.slice(prefix.length).split(" ")[0]);
  });
  addEventListener("pageshow", ({ persisted }) => persisted && changed());

  return {
    FORMAT,
    get: (kind, id) => read(`${prefix}${kind} ${id}`),
    // A value of null forgets. Listeners hear of a quiet change only at the next announce().
    set(kind, id, value, { quietly } = {}) {
      write(`${prefix}${kind} ${id}`, value);
      if (!quietly) changed(kind);
    },
    all(kind) {
      const start = `${prefix}${kind} `;
      return keys(start).sort().map((key) => [key.slice(start.length), read(key)]).filter(([, value]) => value);
    },
    clear() {
      keys(prefix).forEach((key) => write(key, null));
      changed();
    },
    announce: () => changed(),
    isRefused: () => [...unsaved.values()].some(Boolean) || !attempt(() => localStorage),
    // The listener hears of changes to results, from this tab or another.
    onResults: (listener) => listeners.push((kind) => (!kind || kind === "result") && listener()),
  };
})();
