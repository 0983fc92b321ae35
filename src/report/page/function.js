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
  const listings = [irListing(lines, before, after, "gone"), irListing(lines, after, before, "fresh")];
  const graph = drawGraph(after.blocks, (block) => listings.forEach((listing) => listing.revealBlock(after.blocks[block].name)));
  const pane = (kind, heading, ...content) => html("div", { class: `pane ${kind}` }, html("h3", {}, heading), content);
  root.replaceChildren(
    html("div", { class: "pane list" }, ...functionList(index), html("h3", {}, "Passes and sizes"), html("div", { class: "scroll steps" }, steps.map(stepLink))),
    pane("graph", ["Control flow of ", func.name, " at ", sourceLink(func)], html("div", { class: "scroll" }, graph)),
    step > 0 ? pane("wide", `Before ${after.pass}`, listings[0].view) : "",
    pane("wide", step > 0 ? `After ${after.pass}` : "As lowered from the source", listings[1].view));
  listings.forEach((listing) => listing.revealChange());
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
    const link = ([index, func]) => listLink(`#function/${index}`, index === current, func.name, func.isEmitted ? "" : "gone");
    list.replaceChildren(...matches.slice(0, LISTED_FUNCTIONS).map(link));
  };
  const oninput = (event) => {
    functionFilter = event.target.value;
    refresh();
  };
  refresh();
  return [html("div", { class: "bar" }, html("input", { type: "search", placeholder: "Find a function", value: functionFilter, oninput })), list];
}

/** The IR of one step. Lines that `other` lacks get the class `changed`. */
function irListing(lines, step, other, changed) {
  const shared = new Set(other.blocks.flatMap((block) => block.insts));
  const rows = step.blocks.flatMap((block) => [{ block }, ...block.insts.map((id) => ({ id }))]);
  const buildRow = (at) => {
    const { block, id } = rows[at];
    if (block) return html("div", { class: "row label" }, html("span", { class: "gutter" }), `${block.name}:`);
    const [text, file, line] = lines[id];
    const place = line > 0 && data.fileIndices[file] != null && html("a", { href: `#source/${data.fileIndices[file]}/${line}` }, String(line));
    const classes = `row${shared.has(id) ? "" : ` ${changed}`}${text.includes("@jib.check.") ? " check" : ""}`;
    return html("div", { class: classes }, html("span", { class: "gutter" }, place), `  ${text}`);
  };
  const { view, reveal } = virtualRows(rows.length, buildRow);
  const revealFirst = (wanted) => reveal(Math.max(0, rows.findIndex(wanted)));
  return {
    view,
    revealBlock: (name) => revealFirst((row) => row.block?.name === name),
    revealChange: () => revealFirst((row) => !row.block && !shared.has(row.id)),
  };
}
