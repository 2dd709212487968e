// Building the page. Text only ever becomes text nodes: nothing here or in Plotly parses it.
"use strict";

const byId = (id) => document.getElementById(id);
const cssValue = (name) => getComputedStyle(document.documentElement).getPropertyValue(name).trim();
const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function inSight(node) {
  const { top, bottom } = node.getBoundingClientRect();
  return top < innerHeight && bottom > 0;
}

/** For what a browser may refuse, as it does storage and history to a notebook's sandboxed frame. */
function unlessRefused(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) node.setAttribute(name, value);
  }
  node.append(...present(children));
  return node;
}

/** An element, from "tag.class.class". Children that are false, null or "" are left out. */
function el(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  return filled(node, attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Users' text, isolated so that a right-to-left script does not reorder what is around it. */
const isolated = (text) => el("bdi", {}, text);

/** The same for an option of a menu, which can hold no element. */
const inOption = (text) => `\u2068${text}\u2069`;

/** The first of these items, with how many more there are. */
const someOf = (items, most, between) => [
  items.slice(0, most).map((item, at) => [at > 0 && between, item]),
  items.length > most && ` and ${number(items.length - most)} more`,
];

function table(heads, rows) {
  const cell = (value) =>
    typeof value === "number" ? el("td.number", {}, number(value)) : el("td", {}, value);
  const head = (name, at) => el(typeof rows[0]?.[at] === "number" ? "th.number" : "th", {}, name);
  return el("table", {},
    heads.length > 0 && el("thead", {}, el("tr", {}, heads.map(head))),
    el("tbody", {}, rows.map((row) => el("tr", {}, row.map(cell)))));
}

/** Buttons that open a story, or an alert with its story. One listener in address.js serves them all. */
const storyButton = (story, text = story.label) =>
  el("button.story-link", { type: "button", "data-story": story.id }, text instanceof Node ? text : isolated(text));

const alertButton = (alert, content, story) =>
  el("button.story-link", { type: "button", "data-story": story?.id ?? alert.topics[0], "data-alert": alert.id }, content);

const groupTag = (group) => group && el("span.tag", {}, isolated(group));
