// The first view: totals, and what is worth a look.

const SUMMARY_ROWS = 10;

function showSummary(root) {
  const ofKind = (kind) => data.remarks.filter((remark) => remark.kind === kind);
  const card = (kind) => html("div", { class: `card ${KINDS[kind].tone}` }, html("b", {}, ofKind(kind).length.toLocaleString("en")), KINDS[kind].label);
  const checkKinds = Object.keys(KINDS).filter((kind) => isCheck({ kind }));
  const share = (kind) => html("span", { class: KINDS[kind].tone, style: `flex: ${ofKind(kind).length}` });
  const basis = data.hasProfile
    ? `By the profile, checks would run ${compact(data.checkRuns[0])} times as written, and run ${compact(data.checkRuns[1])} times as compiled.`
    : "Heat is estimated; build with -fprofile-use to see real counts.";
  root.append(html("div", { class: "scroll summary" },
    html("h2", {}, `${data.remarks.filter(isCheck).length.toLocaleString("en")} checks in the source`),
    html("div", { class: "cards" }, checkKinds.map(card)),
    html("div", { class: "share" }, checkKinds.map(share)),
    html("p", { class: "faint" }, basis),
    remarkTable("Hottest checks that remain", ofKind("check-kept")),
    remarkTable("Hottest loops that were not vectorised", ofKind("not-vectorized")),
    html("h2", {}, "Other optimisations"),
    html("div", { class: "cards" }, ["vectorized", "inlined", "threaded", "split"].map(card)),
    functionTable()));
}

/** A table that starts short and grows on request. The last `numbers` columns hold numbers. */
function table(title, headings, numbers, items, buildRow) {
  if (items.length === 0) return null;
  const row = (name, cells) => html("tr", {}, cells.map((content, column) => html(name, { class: column >= cells.length - numbers ? "number" : "" }, content)));
  const rows = html("table", {}, row("th", headings));
  let shown = 0;
  const grow = () => {
    const next = items.slice(shown, SUMMARY_ROWS + 3 * shown);
    rows.append(...next.map((item) => row("td", buildRow(item))));
    shown += next.length;
    more.textContent = `Show more of ${items.length.toLocaleString("en")}`;
    more.hidden = shown === items.length;
  };
  const more = html("button", { onclick: grow });
  grow();
  return html("section", {}, html("h2", {}, title), rows, more);
}

function remarkTable(title, remarks) {
  const why = (remark) => [isCheck(remark) && prose(remark.subject), isCheck(remark) && remark.reason && ": ", prose(remark.reason),
    remark.help && html("div", { class: "faint" }, prose(remark.help))];
  const row = (remark) => [sourceLink(remark), functionLink(remark.function), why(remark), remark.count == null ? "" : compact(remark.count)];
  return table(title, ["Where", "Function", "Why", remarks.some((remark) => remark.count != null) ? "Runs" : ""], 1, remarks, row);
}

function functionTable() {
  const total = data.functions.reduce((sum, func) => sum + func.work, 0);
  const row = (func) => [functionLink(func.name), sourceLink(func), String(func.checks), `${(100 * func.work / total).toFixed(1)}%`];
  return table("Hottest functions", ["Function", "Where", "Checks left", "Share of instructions"], 2, data.functions.filter((func) => func.work > 0), row);
}
