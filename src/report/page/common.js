// What all views share. Text from the program only ever becomes text nodes.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const ROW_HEIGHT = 20;

/** How each kind of remark is labelled and coloured. */
const KINDS = {
  "check-removed": { label: "removed", tone: "removed" },
  "check-moved": { label: "moved out of loop", tone: "moved" },
  "check-vectorized": { label: "tested in lanes", tone: "vector" },
  "check-kept": { label: "kept", tone: "kept" },
  inlined: { label: "inlined", tone: "done" },
  untangled: { label: "untangled", tone: "done" },
  threaded: { label: "threaded", tone: "done" },
  split: { label: "call split", tone: "done" },
  vectorized: { label: "vectorised", tone: "done" },
  "not-vectorized": { label: "not vectorised", tone: "missed" },
};

/** @type {(node: Element, attributes: object, children: Array) => Element} */
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return node;
}

const html = (name, attributes = {}, ...children) => fill(document.createElement(name), attributes, children);
const svg = (name, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", name), attributes, children);

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;
const isCheck = (remark) => remark.kind.startsWith("check-");
const isCheckLine = (text) => text.includes("@jib.check.");
const tag = (kind, attributes = {}) => html("span", { class: `tag ${KINDS[kind].tone}`, ...attributes }, KINDS[kind].label);
const fileIndex = new Map(data.files.map((file, index) => [file.name, index]));
const functionIndex = new Map(data.functions.map((func, index) => [func.name, index]));

/** A background that grows with `heat`, steeply at first so that warm code shows too. */
function shade(heat, hottest) {
  return `rgb(var(--heat) / ${(heat > 0 ? 0.36 * (heat / hottest) ** 0.45 : 0).toFixed(3)})`;
}

/** A message, with what it quotes set as code. */
function prose(text) {
  return text.split(/(?<=^|\s)'(.+?)'(?=$|[\s,;:])/).map((piece, index) => (index % 2 ? html("code", {}, piece) : piece));
}

function sourceLink(place) {
  const text = `${place.file.split("/").pop()}:${place.line}`;
  return fileIndex.has(place.file) ? html("a", { href: `#source/${fileIndex.get(place.file)}/${place.line}` }, text) : text;
}

function functionLink(name) {
  return functionIndex.has(name) ? html("a", { href: `#function/${functionIndex.get(name)}` }, name) : name;
}

/** A scrolling list that builds only the rows in sight, so that its length costs nothing. */
function virtualRows(count, buildRow) {
  const rows = html("div", { class: "rows code", style: `height: ${count * ROW_HEIGHT}px` });
  const view = html("div", { class: "scroll" }, rows);
  const draw = () => {
    const first = Math.max(0, Math.floor(view.scrollTop / ROW_HEIGHT) - 10);
    const length = Math.min(count - first, Math.ceil(innerHeight / ROW_HEIGHT) + 20);
    rows.style.paddingTop = `${first * ROW_HEIGHT}px`;
    rows.replaceChildren(...Array.from({ length }, (_, offset) => buildRow(first + offset)));
  };
  const reveal = (index) => {
    view.scrollTop = index * ROW_HEIGHT - view.clientHeight / 3;
    draw();
  };
  view.addEventListener("scroll", draw);
  new ResizeObserver(draw).observe(view);
  return { view, draw, reveal };
}
