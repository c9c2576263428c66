// The marks under the scrubber: a lane for each group of events, and a flag for each problem.
/* global colourOf, penFor */
/* exported drawTimeline */

const LANES = [["collision"], ["trigger"], ["query"], ["joint", "body"], ["other"]];
const THUMB_WIDTH = 3;

function drawTimeline(canvas, {events, problems, lastFrame}) {
  const pen = penFor(canvas), {clientWidth: width, clientHeight: height} = canvas;
  const xOf = (frame) => Math.round(
    THUMB_WIDTH / 2 + (width - THUMB_WIDTH) * Math.min(frame / (lastFrame || 1), 1));

  const columns = new Map(LANES.flat().map((group) => [group, new Set()]));
  for (const event of events) {
    if (columns.has(event.group)) columns.get(event.group).add(xOf(event.frame));
  }
  const lanes = LANES.filter((groups) => groups.some((group) => columns.get(group).size > 0));
  const pitch = (height - 10) / lanes.length;
  lanes.forEach((groups, lane) => groups.forEach((group) => {
    pen.fillStyle = colourOf(group);
    columns.get(group).forEach((x) => pen.fillRect(x - 1, 6 + lane * pitch, 2, pitch - 2));
  }));

  for (const {frame, group} of problems) {
    pen.fillStyle = colourOf(group);
    pen.fill(new Path2D(`M${xOf(frame) - 7} 0 h14 l-6 8 V${height} h-2 V8 z`));
  }
}
