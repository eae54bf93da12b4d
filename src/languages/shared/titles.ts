/** A title as the source has it: its literal parts, between which anything may be filled in when the tests run. */
export type Title = string[];

export const ANY_TITLE: Title = ['', ''];

export function showTitles(titles: Title[]): string {
  return titles.map((title) => title.join('…')).join(' > ');
}

/** Whether a reported name could be that of a test with these titles, outermost first. It may lie in more groups. */
export function nameFits(titles: Title[], name: string): boolean {
  const own = titles.at(-1) ?? ANY_TITLE;
  const parts = titles.flat();
  const last = parts.pop() ?? '';
  let from = 0;
  for (const part of parts) {
    const at = name.indexOf(part, from);
    if (at < 0) return false;
    from = at + part.length;
  }
  // Pytest puts a case's parameters after the title.
  const ends = name.endsWith(']') ? [name.length, name.indexOf('[', from)] : [name.length];
  return ends.some((end) => {
    const start = end - last.length;
    if (start < from || !name.startsWith(last, start)) return false;
    return own.length > 1 || start === 0 || name.endsWith(' > ', start);
  });
}

/** Looser than `nameFits`: it allows for subtests, and for whatever a plugin adds to a title. */
export function nameHolds(title: Title, name: string): boolean {
  return title.every((part) => name.includes(part));
}
