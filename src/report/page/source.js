// The source, shaded by heat, with each check marked and explained.

const hottestLine = data.files.reduce((most, file) => Object.values(file.heat).reduce((a, b) => Math.max(a, b), most), 0);
/** Where several marks share a place, the one that matters most shows. */
const URGENCY = ["check-removed", "check-moved", "check-vectorized", "check-kept"];

function showSource(root, index, line) {
  const start = data.remarks.find((remark) => remark.kind === "check-kept" && fileIndex.has(remark.file)) ?? data.remarks[0];
  if (index === undefined) [index, line] = [fileIndex.get(start?.file) ?? 0, start?.line];
  const file = data.files[index];
  if (!file) return root.append(html("h3", {}, "There is no source to show."));
  file.lines ??= file.text.split(/\r?\n/);
  file.remarks ??= Map.groupBy(data.remarks.filter((remark) => remark.file === file.name), (remark) => remark.line);

  const details = html("div", { class: "scroll" });
  const select = (number) => {
    line = number;
    history.replaceState(null, "", `#source/${index}/${line}`);
    const remarks = (file.remarks.get(line) ?? []).toSorted((a, b) => URGENCY.indexOf(b.kind) - URGENCY.indexOf(a.kind) || a.column - b.column);
    const heading = remarks.length > 0 ? `Line ${line}` : "Click a marked line to see what happened to it.";
    details.replaceChildren(html("h3", {}, heading), ...remarks.map(remarkCard));
    listing.draw();
  };
  const listing = virtualRows(file.lines.length, (row) => sourceRow(file, row + 1, row + 1 === line, select));
  const options = data.files.map(({ name }, at) => html("option", at === index ? { selected: "" } : {}, name));
  const picker = html("select", { "aria-label": "File", onchange: (event) => (location.hash = `#source/${event.target.selectedIndex}`) }, options);
  root.append(
    html("div", { class: "pane wide" }, html("div", { class: "bar" }, picker, html("span", { class: "faint legend" }, "Checks:"), URGENCY.map((kind) => tag(kind))), listing.view),
    html("div", { class: "pane details" }, details));
  select(line ?? 1);
  listing.reveal(line - 1);
}

function sourceRow(file, line, isSelected, select) {
  const remarks = file.remarks.get(line) ?? [];
  const heat = file.heat[line] ?? 0;
  const others = new Set(remarks.filter((remark) => !isCheck(remark)).map((remark) => remark.kind));
  return html("div", { class: `row${isSelected ? " selected" : ""}`, style: `background: ${shade(heat, hottestLine)}`, "data-line": line, onclick: () => select(line) },
    html("span", { class: "gutter" }, data.hasProfile && heat > 0 ? compact(heat) : ""),
    html("span", { class: "gutter" }, String(line)),
    html("span", {}, markedText(file.lines[line - 1], remarks.filter(isCheck))),
    [...others].map((kind) => tag(kind)));
}

/** The text of a line, with the token at each check's column underlined. */
function markedText(text, checks) {
  const characters = [...text];
  const byColumn = Map.groupBy(checks, (check) => characterAt(characters, check.column - 1));
  const pieces = [];
  let done = 0;
  for (const column of [...byColumn.keys()].sort((a, b) => a - b).filter((column) => column < characters.length)) {
    if (column < done) continue;
    const token = characters.slice(column, column + 60).join("").match(/^(\w+(?:(?:->|\.)\w+)*|\+\+|--|<<=?|>>=?|[-+*/%]=?|.)/u)[0];
    const here = byColumn.get(column);
    const kind = URGENCY.findLast((kind) => here.some((check) => check.kind === kind));
    const title = here.map((check) => check.message).join("\n");
    pieces.push(characters.slice(done, column).join(""), html("span", { class: `mark ${KINDS[kind].tone}`, title }, token));
    done = column + [...token].length;
  }
  return [...pieces, characters.slice(done).join("")];
}

/** Columns count bytes. A byte that is no UTF-8 has become one replacement character. */
function characterAt(characters, offset) {
  const size = (character) => (character < "\x80" || character === "\ufffd" ? 1 : new TextEncoder().encode(character).length);
  let index = 0;
  for (let passed = 0; passed < offset && index < characters.length; index++) passed += size(characters[index]);
  return index;
}

function remarkCard(remark) {
  const runs = remark.count == null ? "" : `, ran ${remark.count.toLocaleString("en")} times`;
  const note = (each) => html("p", { class: "note" }, sourceLink(each), " ", prose(each.text), each.source && html("code", { class: "quote" }, each.source));
  return html("div", { class: `remark ${KINDS[remark.kind].tone}` },
    tag(remark.kind), html("span", { class: "faint" }, " in ", functionLink(remark.function), remark.pass && ` by ${remark.pass}`, runs),
    html("p", {}, prose(remark.subject), remark.reason && [": ", prose(remark.reason)]),
    // Columns are not shown, so two notes on one line may read alike.
    [...new Map(remark.notes.map((each) => [[each.file, each.line, each.text].join(), each])).values()].map(note),
    remark.help && html("p", { class: "help" }, html("b", {}, "To remove it: "), prose(remark.help)));
}
