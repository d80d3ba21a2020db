import type { Markup } from '../src/render/markup.ts';

export function element<Element extends HTMLElement = HTMLElement>(id: string): Element {
  return document.getElementById(id) as Element;
}

/** The only way in which anything is written into the page as HTML. */
export function fill(id: string, { source }: Markup): void {
  element(id).innerHTML = source;
}
