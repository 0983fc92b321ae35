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

function table(title, headings, rows) {
  const cell = (name) => (content, column) => html(name, { class: headings[column].endsWith(" ") ? "number" : "" }, content);
  return rows.length === 0 ? null : html("section", {}, html("h2", {}, title),
    html("table", {}, html("tr", {}, headings.map(cell("th"))), rows.map((row) => html("tr", {}, row.map(cell("td"))))));
}

function remarkTable(title, remarks) {
  const why = (remark) => [isCheck(remark) && prose(remark.subject), isCheck(remark) && remark.reason && ": ", prose(remark.reason),
    remark.help && html("div", { class: "faint" }, prose(remark.help))];
  const row = (remark) => [sourceLink(remark), functionLink(remark.function), why(remark), remark.count == null ? "" : compact(remark.count)];
  return table(title, ["Where", "Function", "Why", data.hasProfile ? "Runs " : " "], remarks.slice(0, SUMMARY_ROWS).map(row));
}

function functionTable() {
  const total = data.functions.reduce((sum, func) => sum + func.work, 0) || 1;
  const row = (func) => [functionLink(func.name), sourceLink(func), `${func.checks} `, `${(100 * func.work / total).toFixed(1)}%`];
  const rows = data.functions.filter((func) => func.work > 0).slice(0, SUMMARY_ROWS).map(row);
  return table("Hottest functions", ["Function", "Where", "Checks left ", "Share of instructions "], rows);
}
