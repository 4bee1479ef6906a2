/** Runs in the previewed page, and tells the window which element is where. */
import { PAGE_URL } from "../../bridge.ts";
import type { Box, Found, Probe } from "./probe.ts";

/** The shortest path of steps, from the element up, that matches nothing else. */
function selectorOf(element: Element): string {
  const steps: string[] = [];
  for (let at: Element | null = element; at; at = at.parentElement) {
    const testId = at.getAttribute("data-testid");
    const classes = [...at.classList].slice(0, 2).map((name) => `.${CSS.escape(name)}`);
    const plain = CSS.escape(at.localName) + classes.join("");
    const step = at.id ? `#${CSS.escape(at.id)}` : testId ? `[data-testid="${CSS.escape(testId)}"]` : plain;
    const siblings = [...(at.parentElement?.children ?? [])];
    const alike = siblings.filter((other) => other.matches(step)).length > 1;
    steps.unshift(alike ? `${step}:nth-child(${siblings.indexOf(at) + 1})` : step);
    if (step !== at.localName && document.querySelectorAll(steps.join(" > ")).length === 1) break;
  }
  return steps.join(" > ");
}

function holderOf({ x, y, width, height }: Box): Element {
  let element = document.elementFromPoint(x + width / 2, y + height / 2) ?? document.documentElement;
  const holds = ({ left, top, right, bottom }: DOMRect): boolean =>
    left <= x && top <= y && right >= x + width && bottom >= y + height;
  while (width && element.parentElement && element !== document.body && !holds(element.getBoundingClientRect()))
    element = element.parentElement;
  return element;
}

function scroll({ x, y, width: left, height: top }: Box): void {
  let element = document.elementFromPoint(x, y);
  const scrolls = (one: Element): boolean =>
    one.scrollHeight > one.clientHeight && /auto|scroll/.test(getComputedStyle(one).overflowY);
  while (element && element !== document.body && !scrolls(element)) element = element.parentElement;
  (element && element !== document.body ? element : window).scrollBy({ left, top });
}

if (window !== top && parent === top) {
  // A page that focuses a field as it loads, or reloads after an edit, would get the rest of the user's message.
  const { focus } = HTMLElement.prototype;
  HTMLElement.prototype.focus = function (options) {
    if (document.hasFocus()) focus.call(this, options);
  };
  const { origin } = new URL(PAGE_URL);
  addEventListener("message", (event: MessageEvent<Probe>) => {
    if (event.source !== parent || event.origin !== origin) return;
    event.stopImmediatePropagation();
    if ("suiScroll" in event.data) return scroll(event.data.suiScroll);
    const element = holderOf(event.data.box);
    const { x, y, width, height } = element.getBoundingClientRect();
    const found: Found = {
      suiFound: event.data.suiProbe,
      selector: selectorOf(element),
      // biome-ignore lint/performance/useDomNodeTextContent: only what the user can see may be sent
      text: ((element as HTMLElement).innerText ?? "").slice(0, 400),
      path: location.pathname + location.search + location.hash,
      box: { x, y, width, height },
    };
    parent.postMessage(found, origin);
  });
}
