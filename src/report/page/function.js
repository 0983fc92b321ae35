// A function's graph, and its IR before and after each pass that changed it.

const LISTED_FUNCTIONS = 300;
let functionFilter = "";

async function showFunction(root, index = 0, step) {
  const func = data.functions[index];
  if (!func) return root.append(html("h3", {}, "There is no function to show."));
  const { lines, steps } = (func.unpacked ??= await unpack(func.history));
  step = Math.min(step ?? Infinity, steps.length - 1);
  const [before, after] = [steps[Math.max(step - 1, 0)], steps[step]];
  const size = ({ blocks }) => blocks.reduce((sum, block) => sum + block.insts.length, 0);
  const stepLink = (each, at) => listLink(`#function/${index}/${at}`, at === step, each.pass, String(size(each)));
  const listing = irListing(lines, before, after, step > 0);
  const graph = drawGraph(after.blocks, lines, (block) => listing.revealBlock(after.blocks[block]));
  const headings = step > 0 ? [`Before ${after.pass}`, `After ${after.pass}`] : ["As lowered from the source"];
  const next = step > 0 && html("button", { onclick: listing.revealChange }, "Next change");
  root.replaceChildren(
    html("div", { class: "pane list" }, functionList(index), html("h3", {}, "Passes and sizes"), html("div", { class: "scroll steps" }, steps.map(stepLink))),
    html("div", { class: "pane graph" }, html("h3", {}, func.name, " at ", sourceLink(func)), html("div", { class: "scroll" }, graph)),
    html("div", { class: "pane wide ir" }, html("div", { class: "headings" }, headings.map((text) => html("h3", {}, text)), next), listing.view));
  listing.revealChange();
  root.querySelector(".graph .hottest").scrollIntoView({ block: "center", inline: "center" });
  root.querySelectorAll(".list .current").forEach((link) => link.scrollIntoView({ block: "nearest" }));
}

/** Histories are stored compressed, which keeps the page small and quick to open. */
async function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

function listLink(href, isCurrent, name, note) {
  return html("a", { href, class: isCurrent ? "current" : "", title: name }, html("span", {}, name), html("span", { class: "faint" }, note));
}

function functionList(current) {
  const list = html("div", { class: "scroll functions" });
  const refresh = () => {
    const matches = [...data.functions.entries()].filter(([, func]) => func.name.toLowerCase().includes(functionFilter.toLowerCase()));
    const link = ([index, func]) => listLink(`#function/${index}`, index === current, func.name, func.isEmitted ? "" : "no code");
    list.replaceChildren(...matches.slice(0, LISTED_FUNCTIONS).map(link));
  };
  const oninput = (event) => {
    functionFilter = event.target.value;
    refresh();
  };
  refresh();
  return [html("div", { class: "bar" }, html("input", { type: "search", placeholder: "Find a function", value: functionFilter, oninput })), list];
}

/** The IR of two steps side by side, or of one if there is nothing to compare it with. */
function irListing(lines, before, after, showsBoth) {
  const pairs = alignSteps(lines, before, after);
  const cell = (row, change) => {
    if (!row) return html("div", { class: "cell absent" });
    if (row.block) return html("div", { class: `cell label ${change}` }, html("span", { class: "gutter" }), `${row.block.name}:`);
    const [text, file, line] = lines[row.id];
    const place = line > 0 && data.fileIndices[file] != null && html("a", { href: `#source/${data.fileIndices[file]}/${line}` }, String(line));
    return html("div", { class: `cell ${change}${isCheckLine(text) ? " check" : ""}`, title: text }, html("span", { class: "gutter" }, place), `  ${text}`);
  };
  const buildRow = (at) => {
    const { left, right, isChanged } = pairs[at];
    return html("div", { class: "row" }, showsBoth && cell(left, isChanged ? "gone" : ""), cell(right, isChanged ? "fresh" : ""));
  };
  const { view, reveal } = virtualRows(pairs.length, buildRow);
  const changes = [...pairs.keys()].filter((at) => pairs[at].isChanged && !pairs[at - 1]?.isChanged);
  let shown = 0;
  return {
    view,
    revealBlock: (block) => reveal(pairs.findIndex(({ right }) => right.block === block)),
    revealChange: () => reveal(changes[shown++ % changes.length] ?? 0),
  };
}
