// Small helpers for the document. Text goes in as text, never as markup.
/* exported byId, element, colourOf, penFor */

const byId = (id) => document.getElementById(id);

// Strings among the children become text nodes.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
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
