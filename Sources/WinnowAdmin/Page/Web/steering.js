// Puts a route into a variation, a status or a delay, and shows what is on.

import { ask, byID, element, quiet, toast } from "./dom.js";
import { code, visible } from "./text.js";

/** @type {[kind: "vary" | "status" | "delay", title: string, values: (string | number)[]][]} */
const steeringChoices = [
  ["vary", "Vary", ["empty", "many", "nulls", "minimal", "long", "scripts", "unknown"]],
  ["status", "Status", [401, 403, 404, 429, 500, 503]],
  ["delay", "Delay", [1, 5, 30]],
];

/** @type {{overrides: Override[], variedRoutes: string[], shown: string, redraw?: () => void}} */
const steering = { overrides: [], variedRoutes: [], shown: "" };

/** @type {(kind: string, value?: string | number) => string} */
const choiceLabel = (kind, value) => (kind === "delay" ? `${value} s` : String(value));

/** @param {Override} override All that the route is to be in. */
async function steer(override) {
  const fields = Object.entries(override).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  const method = steeringChoices.some(([kind]) => override[kind]) ? "PUT" : "DELETE";
  try {
    showSteering(await (await ask(`overrides?${new URLSearchParams(fields)}`, method)).json(), steering.variedRoutes);
  } catch (error) {
    toast(/** @type {Error} */ (error).message);
  }
}

/** @type {(service: string, route: string) => HTMLElement} */
export function steeringControls(service, route) {
  const box = element("div", { className: "steering", role: "group", ariaLabel: `Next answers of ${route}` });
  const current = () => steering.overrides.find((on) => on.service === service && on.route === route);
  /** @type {(() => void)[]} */
  const updates = [];
  for (const [kind, title, values] of steeringChoices) {
    const buttons = values.map((value) => {
      const isOn = () => current()?.[kind] === value;
      const onclick = () => steer({ ...current(), service, route, [kind]: isOn() ? undefined : value });
      const button = element("button", { onclick }, choiceLabel(kind, value));
      updates.push(() => button.setAttribute("aria-pressed", String(isOn())));
      return button;
    });
    box.append(element("div", {}, quiet(title), buttons));
  }
  steering.redraw = () => {
    for (const update of updates) update();
  };
  steering.redraw();
  return box;
}

/** @type {(overrides: Override[], variedRoutes: string[]) => void} */
export function showSteering(overrides, variedRoutes) {
  const shown = JSON.stringify([overrides, variedRoutes]);
  if (shown === steering.shown) return;
  Object.assign(steering, { overrides, variedRoutes, shown });
  steering.redraw?.();
  const rows = overrides.map(({ service, route, ...on }) =>
    element(
      "span",
      {},
      code(`${service && `${service}: `}${route}`),
      ` is set to ${steeringChoices.flatMap(([kind]) => (on[kind] ? [choiceLabel(kind, on[kind])] : [])).join(", ")} `,
      element("button", { onclick: () => steer({ service, route }) }, "Take back"),
    ),
  );
  const isVaried = variedRoutes.length || overrides.some(({ vary }) => vary);
  byID("banner").replaceChildren(
    ...rows,
    ...variedRoutes.map((route) => element("span", {}, visible(route), " is varied by the settings.")),
    ...(isVaried ? [quiet("PUT, PATCH and DELETE get 409 meanwhile. A POST that creates something passes.")] : []),
  );
}
