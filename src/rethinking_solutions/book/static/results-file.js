// A reader's results as CSV, in the format that docs/saved-answers.md gives.
const resultsFile = (() => {
  const COLUMNS = ["entry", "name", "typed", "verdict", "time", "format"];
  const VERDICTS = ["agrees", "slip", "rough", "near", "wrong", "ambiguous", "unreadable", "unchecked", "ticked"];
  const LONGEST_ANSWER = 200;

  // Without the apostrophe a spreadsheet makes 700 of 7E2, a date of 2/3, and a formula of =1+1.
  const asText = (text) => (text ? `"'${String(text).replaceAll('"', '""')}"` : "");

  function write(results) {
    const rows = results.map(([id, { typed, verdict, time }]) => {
      const [entry, name = ""] = id.split(" ");
      return [asText(entry), name, asText(typed), verdict, asText(time), memory.FORMAT];
    });
    return `\ufeff${[COLUMNS, ...rows].map((row) => `${row.join(",")}\r\n`).join("")}`;
  }

  function table(text, separator) {
    const cell = new RegExp(`(?: *"((?:[^"]|"")*)" *|([^${separator}\\r\\n]*))(${separator}|\\r\\n?|\\n|$)`, "g");
    const rows = [[]];
    for (const [, quoted, plain, end] of text.matchAll(cell)) {
      rows.at(-1).push((quoted?.replaceAll('""', '"') ?? plain).trim());
      if (end !== separator) rows.push([]);
    }
    return rows;
  }

  function result(row, line) {
    const refuse = (why) => {
      throw new Error(`Row ${line} ${why}`);
    };
    const entry = row.entry.toUpperCase();
    const verdict = row.verdict.toLowerCase();
    const format = Number(row.format.replace(",", "."));
    if (!/^(\d+[EMHX]\d+|W\d+[A-Z]\w*)$/.test(entry)) refuse(`has “${row.entry.slice(0, 30)}” where an entry's label belongs. A spreadsheet may have made a number of it.`);
    if (format > memory.FORMAT) refuse(`is in format ${row.format}, from a later edition of the book.`);
    if (format !== memory.FORMAT || !VERDICTS.includes(verdict)) refuse("has lost its verdict or its format.");
    if (!(verdict === "ticked" ? /^$/ : /^\w+$/).test(row.name)) refuse("has a name that does not fit its verdict.");
    if (row.typed.length > LONGEST_ANSWER) refuse("has an answer too long for a box.");
    const time = /^\d{4}-\d\d-\d\dT[\d:.]+Z$/.test(row.time) ? row.time : "";
    return [`${entry} ${row.name}`.trim(), { typed: row.typed, verdict, time }];
  }

  function read(text) {
    for (const separator of ",;\t") {
      const rows = table(text, separator);
      const places = (row) => COLUMNS.map((column) => row.findIndex((cell) => cell.toLowerCase() === column));
      const isHeader = (row) => !places(row).includes(-1);
      const header = rows.findIndex(isHeader);
      if (header < 0) continue;
      const columns = places(rows[header]);
      return rows.flatMap((row, k) => {
        const cells = columns.map((place) => (row[place] ?? "").replace(/^'/, ""));
        if (k <= header || isHeader(row) || !cells.some(Boolean)) return [];
        return [result(Object.fromEntries(COLUMNS.map((column, k) => [column, cells[k]])), k + 1)];
      });
    }
    throw new Error(`It has no row with the headings ${COLUMNS.join(", ")}.`);
  }

  return { write, read };
})();
