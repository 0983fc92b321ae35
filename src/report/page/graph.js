// Draws a control-flow graph in layers. It is laid out here, when it is looked at, since a large
// program has tens of thousands of graphs.

const NODE = { width: 66, height: 32, across: 20, down: 30, margin: 44 };
/** Of a larger graph only the hottest blocks are drawn. */
const MAX_NODES = 250;

/** `blocks` are in reverse postorder, so an edge to an earlier block is a back edge. */
function drawGraph(blocks, lines, onPick) {
  const byHeat = blocks.map((_, index) => index).sort((a, b) => blocks[b].heat - blocks[a].heat);
  const places = layOut(blocks, new Set(byHeat.slice(0, MAX_NODES)));
  const hottest = blocks[byHeat[0]].heat;
  const edges = [], labels = [], nodes = [];
  for (const [index, from] of places) {
    const block = blocks[index];
    for (const [target, chance] of block.edges.filter(([target]) => places.has(target))) {
      const { path, label } = route(from, places.get(target), target <= index);
      edges.push(svg("path", { d: path, class: target <= index ? "back" : "", "stroke-width": 0.7 + 1.6 * chance, "marker-end": "url(#arrow)" }));
      if (block.edges.length > 1) labels.push(svg("text", { class: "weight", ...label }, `${Math.round(100 * chance)}%`));
    }
    const box = { x: from.x - NODE.width / 2, y: from.y, width: NODE.width, height: NODE.height, rx: 5 };
    const checks = block.insts.filter((id) => isCheckLine(lines[id][0])).length;
    const line = block.insts.map((id) => lines[id][2]).find((number) => number > 0);
    const title = svg("title", {}, `${block.insts.length} instructions, ${checks} checks, heat ${compact(block.heat)}`);
    nodes.push(
      svg("rect", { ...box, fill: "var(--paper)" }),
      svg("rect", { ...box, class: `node${index === byHeat[0] ? " hottest" : ""}`, fill: shade(block.heat, hottest), onclick: () => onPick(index) }, title),
      svg("text", { x: from.x, y: from.y + 14 }, block.name),
      line && svg("text", { class: "line", x: from.x, y: from.y + 26 }, `line ${line}`),
      checks > 0 && svg("circle", { cx: box.x + box.width - 2, cy: box.y + 2, r: 4 }));
  }
  const extent = (axis) => Math.max(...[...places.values()].map((place) => place[axis]));
  const arrow = svg("marker", { id: "arrow", viewBox: "0 0 8 8", refX: 7, refY: 4, markerWidth: 7, markerHeight: 7, markerUnits: "userSpaceOnUse", orient: "auto" }, svg("path", { d: "M0 0L8 4L0 8z" }));
  const drawing = svg("svg", { width: extent("x") + NODE.width + NODE.margin, height: extent("y") + NODE.margin }, arrow, edges, nodes, labels);
  return [blocks.length > MAX_NODES ? html("h3", {}, `The ${MAX_NODES} hottest of ${blocks.length} blocks`) : "", drawing];
}

/** Each block goes one layer below all that must be above it, and near the middle of its parents. */
function layOut(blocks, shown) {
  const parents = blocks.map(() => []), latches = new Map();
  for (const index of shown) {
    for (const [target] of blocks[index].edges.filter(([target]) => shown.has(target))) {
      if (target > index) parents[target].push(index);
      else latches.set(target, [...(latches.get(target) ?? []), index]);
    }
  }
  // What follows a loop goes below all of it, or the two would be drawn into each other.
  const above = parents.map((list) => [...list]);
  for (const [header, ends] of latches) {
    const body = new Set([header, ...ends]);
    const sources = (index) => (index === header ? [] : [...parents[index], ...(latches.get(index) ?? [])]);
    for (const index of body) sources(index).filter((source) => source > header).forEach((source) => body.add(source));
    const exits = [...body].flatMap((index) => blocks[index].edges.map(([target]) => target).filter((target) => target > index && !body.has(target)));
    exits.filter((exit) => blocks[exit].edges.length > 0).forEach((exit) => above[exit].push(...ends));
  }
  const depths = [];
  const depthOf = (index) => {
    if (depths[index] === undefined) {
      depths[index] = 0;
      depths[index] = Math.max(0, ...above[index].map((other) => depthOf(other) + 1));
    }
    return depths[index];
  };
  const layers = Object.values(Object.groupBy([...shown].sort((a, b) => a - b), depthOf));
  const places = new Map(), pitch = NODE.width + NODE.across;
  const widest = Math.max(...layers.map((layer) => layer.length));
  layers.forEach((layer, depth) => {
    const pull = (index) => parents[index].reduce((sum, parent) => sum + (places.get(parent)?.x ?? 0), 0) / (parents[index].length || 1);
    layer.sort((a, b) => pull(a) - pull(b)).forEach((index, slot) => {
      const x = NODE.margin + NODE.width / 2 + pitch * (slot + (widest - layer.length) / 2);
      places.set(index, { x, y: 12 + depth * (NODE.height + NODE.down) });
    });
  });
  return places;
}

/** Back edges bow out to the right, and edges that skip a layer to the left. */
function route(from, to, isBack) {
  const layers = Math.abs(to.y - from.y) / (NODE.height + NODE.down);
  if (!isBack && layers < 1.5) {
    const [top, middle] = [from.y + NODE.height, (from.y + NODE.height + to.y) / 2];
    return { path: `M${from.x} ${top}L${to.x} ${to.y}`, label: { x: (from.x + to.x) / 2 + (to.x < from.x ? -10 : 14), y: middle + 3 } };
  }
  const side = isBack ? 1 : -1, bow = side * Math.min(26 + 3 * layers, 54);
  const [x1, y1] = [from.x + side * NODE.width / 2, from.y + NODE.height - 6];
  const [x2, y2] = [to.x + side * NODE.width / 2, to.y + 6];
  const reach = (isBack ? Math.max : Math.min)(x1, x2) + bow;
  return { path: `M${x1} ${y1}C${reach} ${y1 + 10} ${reach} ${y2 - 10} ${x2} ${y2}`, label: { x: x1 + side * 18, y: y1 + 14 } };
}
