/** Python's `textwrap`, as far as it does not wrap. */

export function dedent(text: string): string {
  const tidy = text.replace(/^[ \t]+$/gm, '');
  const margins = Array.from(tidy.matchAll(/^[ \t]*(?=[^ \t\n])/gm), ([margin]) => margin);
  let common = margins[0] ?? '';
  while (!margins.every((margin) => margin.startsWith(common))) common = common.slice(0, -1);
  return tidy.replace(new RegExp(`^${common}`, 'gm'), '');
}

export const indent = (text: string, prefix: string): string => text.replace(/^(?=.*\S)/gm, () => prefix);
