// Changing the page in place, so that focus, selections and what is being read survive.

/** During a live update, the ids of deleted posts. Whatever else is being read then stays. */
let withdrawn = null;

/** Marks a node as showing the words of these posts. */
const takenFrom = (ids) => ({ "data-from": JSON.stringify(ids ?? []) });

const mayStay = (ids) => withdrawn !== null && !ids.some((id) => withdrawn.has(id));

const mayNodeStay = (node) => mayStay([node, ...node.querySelectorAll("[data-from]")]
  .flatMap((each) => JSON.parse(each.dataset.from ?? "[]")));

const isSelected = (node) => !getSelection().isCollapsed && getSelection().containsNode(node, true);

/** Whether the selection begins or ends in a node. */
function holdsSelection(node) {
  const { isCollapsed, anchorNode, focusNode } = getSelection();
  return !isCollapsed && (node.contains(anchorNode) || node.contains(focusNode));
}

/** Whether a node stays although the new data has no place for it. */
const lingers = (node) => withdrawn !== null && node instanceof Element
  && ((node.matches(".card, li, blockquote") && holdsSelection(node))
    || (node.matches("#story-posts > blockquote") && inSight(node)))
  && mayNodeStay(node);

/** Gives `parent` these children, and changes only what differs. */
function fill(parent, ...children) {
  const keyOf = (node) => node.nodeName + (node.dataset?.key ?? "");
  const old = Map.groupBy(parent.childNodes, keyOf);
  const nodes = present(children).map((child) => {
    const fresh = child instanceof Node ? child : document.createTextNode(child);
    const kept = old.get(keyOf(fresh))?.shift();
    if (!kept) return fresh;
    if (!kept.isEqualNode(fresh)) become(kept, fresh);
    return kept;
  });
  const spare = new Set([...old.values()].flat());
  const gone = [...spare].filter((node) => !lingers(node));
  for (const node of gone) node.remove();
  for (const node of parent.childNodes) {
    if (spare.has(node)) nodes.splice(nodes.indexOf(node.previousSibling) + 1, 0, node);
  }
  arrange(parent, nodes);
}

/** A node that is moved loses its selection, so the others go round that one. */
function arrange(parent, nodes) {
  nodes.forEach((node, at) => {
    if (parent.childNodes[at] === node) return;
    if (node.parentNode === parent && holdsSelection(node)) {
      while (parent.childNodes[at] !== node) parent.append(parent.childNodes[at]);
    } else {
      parent.insertBefore(node, parent.childNodes[at] ?? null);
    }
  });
}

function become(kept, fresh) {
  if (fresh instanceof Text) {
    kept.data = fresh.data;
    return;
  }
  if (kept.dataset.from && isSelected(kept) && mayNodeStay(kept)) return;
  for (const name of kept.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) kept.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) kept.setAttribute(name, value);
  fill(kept, ...fresh.childNodes);
}
