// Draws the requests of the last minutes.

import { byID, element, quiet } from "./dom.js";
import { counted } from "./text.js";

/** @type {(tag: string, attributes: Record<string, string | number>) => SVGElement} */
function shape(tag, attributes) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  return node;
}

/** @param {Feed} feed */
export function showChart({ summary, stepSeconds }) {
  const series = Object.entries(summary.timelines);
  const sums = series[0][1].map((_, step) => series.reduce((sum, [, counts]) => sum + counts[step], 0));
  const peak = Math.max(...sums);
  const svg = shape("svg", {
    viewBox: `0 0 ${sums.length} 1`,
    preserveAspectRatio: "none",
    role: "img",
    "aria-label": "Requests over time, by outcome",
  });
  for (const step of sums.keys()) {
    let y = 1;
    for (const [outcome, counts] of series) {
      if (!counts[step]) continue;
      const height = counts[step] / peak;
      y -= height;
      svg.append(shape("rect", { class: outcome, x: step + 0.1, width: 0.8, y, height }));
    }
  }
  byID("chart").replaceChildren(
    svg,
    element(
      "figcaption",
      {},
      quiet(`${(sums.length * stepSeconds) / 60} minutes ago`),
      quiet(`All routes, by outcome. The tallest bar is ${counted(peak, "request")} in ${stepSeconds} s.`),
      quiet("now"),
    ),
  );
}
