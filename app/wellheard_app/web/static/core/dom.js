// Builds elements. A string always becomes a text node, so users' text can never become markup.

/** `h("a.button", { href }, "Open")`. The attributes are optional; `vars` sets CSS variables. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return furnish(document.createElement(tag), classes, rest);
}

export function svg(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, rest);
}

/** Replaces an element's children. Lists are flattened, and `false` and `null` left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isPresent));
  return element;
}

/** The same, for content that updates by itself: focus returns to the control with its key. */
export function refill(element, ...children) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  fill(element, children);
  const keyed = [...element.querySelectorAll("[data-key]")];
  keyed.find((control) => control.dataset.key === key)?.focus({ preventScroll: true });
}

function furnish(element, classes, rest) {
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (isPresent(value)) setAttribute(element, name, value);
  }
  return fill(element, rest);
}

function setAttribute(element, name, value) {
  if (name.startsWith("on")) {
    element.addEventListener(name.slice(2), value);
  } else if (name === "vars") {
    for (const [key, setting] of Object.entries(value)) {
      element.style.setProperty(`--${key}`, setting);
    }
  } else {
    element.setAttribute(name, value === true ? "" : value);
  }
}

function isPresent(value) {
  return value !== null && value !== undefined && value !== false;
}
