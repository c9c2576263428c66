// Small helpers for the document. Text goes in as text, never as markup.
/* exported byId, element, makeAction, colourOf, penFor */

const byId = (id) => document.getElementById(id);

// Strings among the children become text nodes.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

// Makes an element act as a button. Unlike a real one it can hold others, and text to select.
function makeAction(target, action) {
  Object.assign(target, {tabIndex: 0}).setAttribute("role", "button");
  for (const type of ["click", "keydown"]) {
    target.addEventListener(type, (event) => {
      if (type === "keydown" && event.key !== "Enter") return;
      event.stopPropagation();
      action();
    });
  }
  return target;
}

// A colour of the style sheet, such as that of a group of events.
const colourOf = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);

// Clears a canvas and sizes it for the screen. The pen draws in CSS pixels.
function penFor(canvas) {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  return pen;
}
