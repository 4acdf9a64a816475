// "Check my answer". The rules are those of rs.check, and one set of cases tests both.
function parseDecimal([, sign, whole, decimals, exponent = "0", percent]) {
  const power = Number(exponent) - decimals.length - 2 * percent.length;
  const digits = whole + decimals;
  const rounding = digits.replace(/^0+/, "").length >= 2 ? Number(`0.5e${power}`) : 0;
  return [Number(`${sign}${digits}e${power}`), rounding];
}

function parseTyped(typed) {
  if (typed.length > VERDICT_RULES.longest) return "unreadable";
  for (const [pattern, replacement] of VERDICT_RULES.tidy) typed = typed.replace(new RegExp(pattern, "g"), replacement);
  const parts = typed.split("/");
  if (parts.some((part) => part.match(VERDICT_RULES.ambiguous))) return "ambiguous";
  const found = parts.map((part) => part.match(VERDICT_RULES.number));
  if (found.includes(null) || found.length > 2) return "unreadable";
  const [first, second] = found.map(parseDecimal);
  if (!second) return first;
  return second[0] ? [first[0] / second[0], 0] : "unreadable";
}

function judge(typed, { value, margin, right: [lowest, highest], slips }) {
  const verdict = (kind, message = VERDICT_RULES.messages[kind]) => ({ kind, message });
  const parsed = parseTyped(typed);
  if (typeof parsed === "string") return verdict(parsed);
  const [number, rounding] = parsed;
  const gap = Math.max(lowest - number, number - highest);
  if (gap <= margin + rounding) return verdict("agrees");
  const distance = ([, wrong]) => Math.abs(number - wrong);
  const [slip] = Object.entries(slips).sort((a, b) => distance(a) - distance(b));
  if (slip && distance(slip) <= margin + rounding + (highest - lowest)) return verdict("slip", slip[0]);
  const near = Math.max(VERDICT_RULES.nearMargins * margin + rounding, VERDICT_RULES.nearShare * Math.abs(value));
  return verdict(gap <= near ? "near" : "wrong");
}

for (const form of document.querySelectorAll(".rs-check")) {
  const output = form.querySelector("output");
  form.parentElement.hidden = false;
  form.oninput = () => (output.textContent = output.dataset.verdict = "");
  form.onsubmit = (event) => {
    event.preventDefault();
    const { kind, message } = judge(form.querySelector("input").value, JSON.parse(form.dataset.answer));
    output.textContent = message;
    output.dataset.verdict = kind;
  };
}
