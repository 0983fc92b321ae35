// Lines up the IR of two steps, side by side.

/** Pairs of rows, either of which may be missing. A row is a block's label or an instruction. */
function alignSteps(lines, before, after) {
  const [left, right] = [before, after].map((step) => step.blocks.flatMap((block) => [{ block }, ...block.insts.map((id) => ({ id }))]));
  const exact = (row) => (row.block ? row.block.name : row.id);
  // Now and then a function is renumbered, which changes the text of every line and little else.
  const loose = (row) => (row.block ? "" : `${lines[row.id][2]} ${lines[row.id][0].replace(/%[\w.]+/g, "")}`);
  const [same, alike] = [exact, loose].map((key) => commonRows(left.map(key), right.map(key)));
  const anchors = 4 * same.length < alike.length ? alike : same;
  const pairs = [];
  let [i, j] = [0, 0];
  for (const [nextI, nextJ] of [...anchors, [left.length, right.length]]) {
    while (i < nextI || j < nextJ) pairs.push({ left: i < nextI && left[i++], right: j < nextJ && right[j++], isChanged: true });
    if (i < left.length) pairs.push({ left: left[i++], right: right[j++], isChanged: false });
  }
  return pairs;
}

/** The longest chain of index pairs with equal keys that rises on both sides, by patience sorting. */
function commonRows(left, right) {
  const places = Map.groupBy([...right.keys()].reverse(), (j) => right[j]);
  const piles = [];
  left.forEach((key, i) => {
    const j = places.get(key)?.pop();
    if (j === undefined) return;
    let [low, high] = [0, piles.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (piles[middle].j < j) low = middle + 1;
      else high = middle;
    }
    piles[low] = { i, j, previous: piles[low - 1] };
  });
  const chain = [];
  for (let link = piles.at(-1); link; link = link.previous) chain.push([link.i, link.j]);
  return chain.reverse();
}
