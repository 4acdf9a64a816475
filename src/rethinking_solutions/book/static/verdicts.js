// Judging what a reader typed. answers/verdicts.py is its twin, and one set of cases tests both.
const judge = (() => {
  const replaced = (text, replacements) =>
    replacements.reduce((text, [pattern, replacement]) => text.replace(new RegExp(pattern, "g"), replacement), text);
  const gap = (number, [low, high]) => Math.max(low - number, number - high, 0);
  const general = (kind) => ({ kind, message: VERDICT_RULES.messages[kind] });

  function decimal([, sign, whole, decimals, exponent = "0", percent]) {
    const power = Number(exponent) - decimals.length - 2 * percent.length;
    const digits = whole + decimals;
    const hidden = Number(`0.5e${power}`);
    const significant = digits.replace(/^0+/, "").length;
    const rounding = significant > 1 ? hidden : significant * Math.min(hidden, VERDICT_RULES.precisRounding);
    return [Number(`${sign}${digits}e${power}`), rounding, hidden];
  }

  function parse(typed) {
    if (typed.length > VERDICT_RULES.longest) return "unreadable";
    const normal = replaced(typed, VERDICT_RULES.beforeNormalising).normalize("NFKC");
    const parts = replaced(normal.toLowerCase(), VERDICT_RULES.tidy).split("/");
    if (parts.some((part) => part.match(VERDICT_RULES.ambiguous))) return "ambiguous";
    const found = parts.map((part) => part.match(VERDICT_RULES.number));
    if (found.includes(null) || found.length > 2) return "unreadable";
    const [first, second] = found.map(decimal);
    if (!second) return first;
    return second[0] ? [first[0] / second[0], 0, 0] : "unreadable";
  }

  function match(number, rounding, { targets }) {
    const reached = targets.filter(({ range }) => gap(number, range) <= rounding);
    const inside = reached.filter(({ kind, range }) => kind === "agrees" && !gap(number, range));
    if (!reached.length) return null;
    const rounded = new Set(reached.filter(({ core }) => gap(number, core) <= rounding).map(({ kind }) => kind));
    if (!inside.length && rounded.size > 1) return general("rough");
    let best = (inside.length ? inside : reached).reduce((a, b) => (gap(number, b.core) < gap(number, a.core) ? b : a));
    if (best.kind === "agrees" && reached[0] === targets[0]) best = reached[0];
    return { kind: best.kind, message: best.message };
  }

  return (typed, rule) => {
    const parsed = parse(typed);
    if (typeof parsed === "string") return general(parsed);
    const [number, rounding, hidden] = parsed;
    const matched = match(number, rounding, rule);
    if (matched) return matched;
    for (const [factor, message] of rule.conversions) {
      const converted = match(number * factor, rounding * Math.min(1, Math.abs(factor)), rule);
      if (converted?.kind === "agrees") return { kind: "slip", message };
    }
    if (gap(number, rule.possible) || (rule.whole && number % 1)) return { kind: "wrong", message: rule.impossible };
    const [ours] = rule.targets;
    if (!rule.whole && gap(number, ours.core) < hidden) return general("rough");
    return general(gap(number, ours.range) <= rule.near ? "near" : "wrong");
  };
})();
