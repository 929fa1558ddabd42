// Runs in a world of its own, where the page's scripts cannot change it.
// dump() speaks uiautomator's XML, so that a page gets the screen's outline and ids.
var MOST_ITEMS = 3000;
var items = [];

var clean = (text) => String(text ?? "").toWellFormed().replace(/[\s\p{Cc}\ufffe\uffff]+/gu, " ").trim();

function roleOf(element) {
  if (element.matches("input[type=password]")) return "password";
  if (element.matches("[type=checkbox], [type=radio], [role=checkbox], [role=radio], [role=switch]")) return "toggle";
  if (element.matches("button, input:is([type=submit], [type=button], [type=reset], [type=image], [type=file])")) return "button";
  if (element.matches("input, textarea, select") || element.isContentEditable) return "field";
  if (element.matches("a[href], summary, [role=button], [role=link], [role=tab], [role=menuitem], [role=option]")) return "button";
  const pointed = element.hasAttribute("onclick") || getComputedStyle(element).cursor === "pointer";
  return pointed && !element.querySelector("a, button, input, select, textarea") ? "button" : "";
}

function labelOf(element, role) {
  const own = role === "field" || role === "password" ? [] : [element.innerText, role === "button" && element.value];
  const names = [element.ariaLabel, element.labels?.[0]?.innerText, ...own].map((each) => clean(each || ""));
  const spare = element.placeholder || element.title || element.alt || element.querySelector("img")?.alt;
  return [...new Set(names.filter(Boolean))].join(" | ") || clean(spare);
}

function describe(element, role) {
  const label = labelOf(element, role).slice(0, 300);
  const common = { "resource-id": element.getAttribute("name") || element.id, enabled: !element.matches(":disabled") };
  if (role === "button") return { ...common, clickable: true, text: label };
  if (role === "toggle") return { ...common, checkable: true, checked: element.checked ?? element.ariaChecked, text: label };
  if (role === "password") return { ...common, password: true, hint: label };
  const value = element.options ? element.selectedOptions[0]?.label : (element.value ?? element.innerText);
  const choices = element.options ? ` (one of: ${[...element.options].slice(0, 40).map((each) => each.label).join(", ")})` : "";
  return { ...common, class: "EditText", "content-desc": label + choices, text: clean(value).slice(0, 2000) };
}

function dump() {
  const xml = document.implementation.createDocument(null, "hierarchy");
  const add = (parent, attributes = {}) => {
    const node = parent.appendChild(xml.createElement("node"));
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, clean(value));
    return node;
  };
  const list = (parent, element, attributes) => {
    if (items.length >= MOST_ITEMS) return;
    const box = element.getBoundingClientRect();
    const [x, y] = [box.left + scrollX, box.top + scrollY].map(Math.round);
    add(parent, { ...attributes, bounds: `[${x},${y}][${x + 1},${y + 1}]` });
    items.push(element);
  };
  const walk = (element, parent) => {
    const style = getComputedStyle(element);
    if (style.display !== "contents" && !element.checkVisibility()) return;
    const shown = style.visibility === "visible";
    const role = shown && roleOf(element);
    if (role) return list(parent, element, describe(element, role));
    const group = add(parent);
    const slotted = element.assignedNodes?.() ?? [];
    const inside = element.shadowRoot ?? element.contentDocument?.body ?? element;
    for (const child of slotted.length ? slotted : inside.childNodes) {
      if (child.nodeType === Node.ELEMENT_NODE) walk(child, group);
      else if (child.nodeType === Node.TEXT_NODE && shown && clean(child.data) && !element.control)
        list(group, element, { text: child.data.slice(0, 2000) });
    }
    if (element.localName === "iframe" && !element.contentDocument) list(group, element, { text: `[A frame: ${element.src}]` });
    if (!group.firstChild) group.remove(); // An outline takes only so many nodes.
  };
  items = [];
  walk(document.body ?? document.documentElement, add(xml.documentElement, { package: location.host }));
  const links = items.map((each) => (typeof each.href === "string" && each.href.startsWith("http") ? each.href : ""));
  const formButtons = items.map((each) => items.indexOf(each.form?.querySelector(":default:is(button, [type=submit], [type=image])")));
  return { url: location.href, title: document.title, xml: new XMLSerializer().serializeToString(xml), links, formButtons };
}

// Where a click reaches this item and no other control; null if there is no such place.
function aim(index) {
  const element = items[index];
  element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  const box = element.getClientRects()[0];
  if (!box) return null;
  let [x, y] = [box.left + box.width / 2, box.top + box.height / 2];
  for (let target = element; ; ) {
    const hit = target.getRootNode().elementFromPoint(x, y);
    const other = hit !== target && items.includes(hit) && roleOf(hit);
    if (other || !(target.contains(hit) || (hit && hit.closest("label")?.control === target))) return null;
    if (!(target = target.ownerDocument.defaultView.frameElement)) return [x, y];
    const frame = target.getBoundingClientRect();
    [x, y] = [x + frame.left + target.clientLeft, y + frame.top + target.clientTop];
  }
}

// "type" if the field now has the focus, "set" if it took the text as its value, and "" if it did not.
function prepare(index, text) {
  const element = items[index];
  element.focus();
  if (element.matches("select, [type=date], [type=time], [type=datetime-local], [type=month], [type=range], [type=color]")) {
    const option = [...(element.options ?? [])].find((each) => clean(each.label).toLowerCase() === clean(text).toLowerCase());
    const value = element.options ? option?.value : text;
    if (value === undefined) return "";
    element.value = value;
    for (const name of ["input", "change"]) element.dispatchEvent(new Event(name, { bubbles: true }));
    return element.value === value ? "set" : "";
  }
  if (element.getRootNode().activeElement !== element || element.readOnly) return "";
  if (element.select) element.select();
  else element.ownerDocument.getSelection().selectAllChildren(element);
  return "type";
}

// The page itself, or else what scrolls under its middle.
function scrollPage(sign) {
  const around = [];
  for (let each = document.elementFromPoint(innerWidth / 2, innerHeight / 2); each; each = each.parentElement) around.push(each);
  return [document.scrollingElement, ...around].some((each) => {
    const before = each.scrollTop;
    each.scrollBy({ top: sign * innerHeight * 0.9, behavior: "instant" });
    return each.scrollTop !== before;
  });
}
