import type { Failure } from '../tasks/failure.js';

export function byId<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

/** Strings among `children` become text nodes, never markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** Reads as the last line of a Python traceback. */
export function failureView({ name, message, hint, line }: Failure): HTMLElement {
  const view = element('div', 'failure', element('pre', '', element('strong', '', name), `: ${message}`));
  if (hint) view.append(element('p', '', `Hint: ${hint}`));
  if (line) view.append(element('p', '', `Line ${line}`));
  return view;
}

/** A focused button that is disabled would drop the keyboard's place, so `next` takes the focus. */
export function disable(button: HTMLButtonElement, next: HTMLElement): void {
  if (document.activeElement === button) next.focus();
  button.disabled = true;
}

export const formatCount: (count: number) => string = new Intl.NumberFormat('en', { maximumFractionDigits: 0 }).format;

export function formatBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), 4);
  return power === 0 ? `${bytes} B` : `${(bytes / 1000 ** power).toFixed(1)} ${'kMGT'[power - 1]}B`;
}

export function button(label: string, onClick: () => void): HTMLButtonElement {
  const made = element('button', '', label);
  made.addEventListener('click', onClick);
  return made;
}

/** Says whether the browser allowed it. */
export async function copy(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return false;
  }
}
