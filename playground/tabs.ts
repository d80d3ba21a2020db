import { element } from './elements.ts';

/** Makes a section's tabs work by pointer and arrow keys. Returns what opens a panel by its id. */
export function connectTabs(sectionId: string, onOpen?: (panelId: string) => void): (panelId: string) => void {
  const tabs = [...element(sectionId).querySelectorAll<HTMLElement>('[role=tab]')];
  const panels = tabs.map((tab) => tab.getAttribute('aria-controls') ?? '');

  function open(panelId = ''): void {
    for (const id of panels) {
      const tab = element(`${id}-tab`);
      tab.ariaSelected = `${id === panelId}`;
      tab.tabIndex = id === panelId ? 0 : -1;
      element(id).hidden = id !== panelId;
    }
    onOpen?.(panelId);
  }

  for (const [index, tab] of tabs.entries()) {
    tab.addEventListener('click', () => open(panels[index]));
    tab.addEventListener('keydown', (event) => {
      const next = { ArrowLeft: index - 1, ArrowRight: (index + 1) % tabs.length, Home: 0, End: -1 }[event.key];
      if (next === undefined || event.altKey || event.metaKey) return;
      event.preventDefault();
      open(panels.at(next));
      tabs.at(next)?.focus();
    });
  }
  // A panel without an editor takes the focus itself, so that it can be scrolled by keyboard.
  for (const panel of panels.map(element)) if (!panel.shadowRoot) panel.tabIndex = 0;
  open(panels[0]);
  return open;
}
