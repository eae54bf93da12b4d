import { posix } from 'node:path';
import { unescape as decodePercents } from 'node:querystring';
import { heldoutPaths } from '../../kernel/policy/policy.ts';
import type { Reason } from '../../kernel/reason.ts';
import { refusal } from '../../kernel/reason.ts';
import { isMarkdown, linesOutsideFences } from '../documentation.ts';
import { type ChangeView, textOf } from '../view.ts';
import type { Blob } from './secrets.ts';

const LINK_FORMS = [
  /(?<![\\\w\]])\[(?:[^[\]]|\[[^[\]]{0,200}\]\([^()]{0,500}\)){0,500}\]\(\s*(?:<([^<>]{1,500})>|((?:[^\s()]|\([^\s()]{0,200}\)){1,500}))(?:\s+["'][^)]{0,500})?\s*\)/g,
  /!\[[^[\]]{0,500}\]\(([^\s()<>]{1,500})\)/g,
  /^ {0,3}\[(?!\^)[^\]]{1,500}\]:\s*<?([^\s<>]*[./]\w[^\s<>]*)>?(?:\s+["'(].*)?\s*$/g,
  /<(?:a|img)\s[^<>]{0,500}?\b(?:href|src)=["']([^"']{1,500})["']/g,
];
/** An address, a place on the same page, or something that a site's generator fills in. */
const NOT_A_PATH = /^([a-z][\w+.-]*:|\/\/|www\.|[#?@~])|[{}$*]|^\.\.\.|…/i;
const SITE_GENERATOR =
  /(^|\/)(conf\.py|mkdocs\.ya?ml|_config\.yml|book\.toml|hugo\.\w+|\.vitepress|(docusaurus|astro|next)\.config\.\w+)$/;
/** The patterns above backtrack, so their work on one line must be bounded. */
const MAX_LINE_LENGTH = 5000;
const PAGE_ENDINGS = ['', '.md', '.mdx', '.rst', '/index.md', '/README.md'];

/** Links that the change adds to Markdown pages, and that lead to no file or folder of the tree. */
export function findBrokenLinks(files: Blob[], view: ChangeView): Reason[] {
  const pages = files.filter(({ path }) => isMarkdown(path) && !view.isTest(path));
  if (pages.length === 0) return [];
  const leadsSomewhere = resolver(view);
  // A link that was only carried here from another page is no new claim.
  const oldPages = view.changes.filter(({ path }) => isMarkdown(path));
  const alreadyBroken = new Set(
    oldPages.flatMap(({ path, before }) =>
      [...linksIn(textOf(view.content(before))).keys()].filter((target) => !leadsSomewhere(path, target)),
    ),
  );
  return pages.flatMap(({ path, content }) =>
    [...linksIn(textOf(content))]
      .filter(([target]) => !alreadyBroken.has(target) && !leadsSomewhere(path, target))
      .map(([target, line]) =>
        refusal('broken-doc-link', `${path}:${line} links to ${target}, which does not exist.`, {
          where: { file: path, line },
        }),
      ),
  );
}

/** Each target, with the line where it first stands. Code and comments hold no links. */
function linksIn(text: string): Map<string, number> {
  const links = new Map<string, number>();
  let inComment = false;
  linesOutsideFences(text).forEach((whole, index) => {
    const line = whole.slice(0, MAX_LINE_LENGTH).replace(/(`{1,8})[^`]+\1/g, '');
    const isHidden = inComment || line.includes('<!--') || /^( {4}|\t)(?!\s*([-*+]|\d+\.) )/.test(line);
    if (line.includes('<!--') || line.includes('-->')) inComment = line.lastIndexOf('<!--') > line.lastIndexOf('-->');
    if (isHidden) return;
    for (const match of LINK_FORMS.flatMap((form) => [...line.matchAll(form)])) {
      const target = match[1] ?? match[2] ?? '';
      if (!NOT_A_PATH.test(target) && !links.has(target)) links.set(target, index + 1);
    }
  });
  return links;
}

function resolver({ after, policy }: ChangeView): (page: string, target: string) => boolean {
  // Whether a held-out file exists must make no difference to the verdict.
  const isHeldout = heldoutPaths(policy);
  const present = new Set(['.']);
  for (const file of after.keys()) {
    if (isHeldout(file)) continue;
    for (let path = file; !present.has(path); path = posix.dirname(path)) present.add(path);
  }
  const isSite = [...present].some((path) => SITE_GENERATOR.test(path));
  const isOpaque = (path: string): boolean =>
    path !== '.' && (['link', 'submodule'].includes(after.get(path)?.mode ?? '') || isOpaque(posix.dirname(path)));

  return (page, target) => {
    const name = decodePercents(target.replace(/[#?].*/s, '')).replace(/\\(?=\W)/g, '');
    // A site has routes, labels and built pages, which are not files.
    if (isSite && (name.startsWith('/') || !/\.(?!html$)\w+$/.test(name))) return true;
    const path = posix.join(name.startsWith('/') ? '.' : posix.dirname(page), name).replace(/\/$/, '');
    // Above the root, a host serves its own pages, such as ../../issues.
    if (path.startsWith('..') && !/\.\w+$/.test(path)) return true;
    if (isHeldout(path) || isOpaque(path)) return true;
    return present.has(path) || PAGE_ENDINGS.some((ending) => present.has(path.replace(/\.html$/, '') + ending));
  };
}
