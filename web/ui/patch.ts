export interface DiffLine {
  kind: 'added' | 'removed' | 'same' | 'note';
  /** In the new file, or for a removed line in the old one. */
  number?: number;
  text: string;
}

export interface DiffFile {
  /** Empty for a patch that git did not write. */
  path: string;
  lines: DiffLine[];
}

const HUNK = /^@@ -(\d+)(?:,\d+)? \+(\d+)/;
/** Header lines that say nothing which the path does not. */
const NOISE = /^(index |--- |\+\+\+ |={3,}|Index: |similarity |(new|deleted) file mode 100644$)/;

/** Lays out a unified diff. Inside a hunk no line is dropped, whatever it looks like. */
export function readPatch(patch: string): DiffFile[] {
  return patch
    .split(/(?<=\n)(?=diff --git )/)
    .filter(Boolean)
    .map(readFile);
}

function readFile(section: string): DiffFile {
  const all = section.replace(/\n$/, '').split('\n');
  const path = all[0]?.startsWith('diff --git ') ? pathIn(all.shift() ?? '') : '';
  const lines: DiffLine[] = [];
  let at: { before: number; after: number } | undefined;
  for (const raw of all) {
    const text = raw.replace(/\r$/, '');
    const hunk = HUNK.exec(text);
    if (hunk) at = { before: Number(hunk[1]), after: Number(hunk[2]) };
    if (!at && NOISE.test(text)) continue;
    if (!at || hunk || text.startsWith('\\')) lines.push({ kind: 'note', text });
    else if (text.startsWith('+')) lines.push({ kind: 'added', number: at.after++, text });
    else if (text.startsWith('-')) lines.push({ kind: 'removed', number: at.before++, text });
    else {
      at.before++;
      lines.push({ kind: 'same', number: at.after++, text });
    }
  }
  return { path, lines };
}

/** Git names the file twice. A moved file, or one whose name git had to quote, keeps both. */
function pathIn(header: string): string {
  const names = header.slice('diff --git '.length);
  const path = names.slice(2, names.length >> 1);
  return names === `a/${path} b/${path}` ? path : names;
}
