import { posix } from 'node:path';
import { unescape as decodePercents } from 'node:querystring';
import { heldoutPaths } from '../../kernel/policy/policy.ts';
import { type Reason, refusal } from '../../kernel/reason.ts';
import { languageOf } from '../../languages/languages.ts';
import type { MarkdownNode } from '../../util/markdown.ts';
import { isMarkdown } from '../documentation.ts';
import { type ChangeView, textOf } from '../view.ts';
import type { Blob } from './secrets.ts';

/** No line without one of these holds a link. */
const SIGN_OF_LINK = /\][(:]|\b(href|src)=/;
const HTML_LINK = /<!--.*?(?:-->|$)|<(?:a|img)\s[^<>]{0,500}?\b(?:href|src)=["']([^"']{1,500})["']/gs;
/** CommonMark takes a definition that follows a line of text for more text. Its author meant a link. */
const STRAY_DEFINITION = /^\[(?!\^)[^\]\n]{1,500}\]: *(\S{1,500})(?: +["'(].*)?$/gm;
/** An address, a place on the same page, or something that a site's generator fills in. */
const NOT_A_PATH = /^([a-z][\w+.-]*:|\/\/|www\.|[#?@~])|[{}$*]|^\.\.\.|…/i;
const SITE_GENERATOR =
  /(^|\/)(conf\.py|mkdocs\.ya?ml|_config\.yml|book\.toml|hugo\.\w+|\.vitepress|(docusaurus|astro|next)\.config\.\w+)$/;
const PAGE_ENDINGS = ['', '.md', '.mdx', '.rst', '/index.md', '/README.md'];

/** Links that the change adds to Markdown pages, and that lead to no file or folder of the tree. */
export async function findBrokenLinks(files: Blob[], view: ChangeView): Promise<Reason[]> {
  const pages = files.filter((file) => isMarkdown(file.path) && !view.isTest(file.path) && mayAddLink(file, view));
  if (pages.length === 0) return [];
  const { nodesIn } = await import('../../util/markdown.ts');
  const leadsSomewhere = resolver(view);
  const brokenIn = (path: string, content: Buffer | undefined) =>
    [...linksIn(nodesIn(textOf(content)))].flatMap(([target, line]) =>
      leadsSomewhere(path, target) ? [] : { path, target, line },
    );
  const broken = pages.flatMap(({ path, content }) => brokenIn(path, content));
  // A link that was only carried here from another page is no new claim.
  const oldPages = broken.length > 0 ? view.changes.filter(({ path }) => isMarkdown(path)) : [];
  const alreadyBroken = new Set(
    oldPages.flatMap(({ path, before }) => brokenIn(path, view.content(before))).map(({ target }) => target),
  );
  return broken
    .filter(({ target }) => !alreadyBroken.has(target))
    .map(({ path, target, line }) =>
      refusal('broken-doc-link', `${path}:${line} links to ${target}, which does not exist.`, {
        where: { file: path, line },
      }),
    );
}

/** Spares most changes the parser. */
function mayAddLink({ path, content }: Blob, view: ChangeView): boolean {
  const old = new Set(textOf(view.content(view.before.get(path))).split('\n'));
  return textOf(content)
    .split('\n')
    .some((line) => SIGN_OF_LINK.test(line) && !old.has(line));
}

/** Each target, with the line where it first stands. */
function linksIn(nodes: Iterable<MarkdownNode>): Map<string, number> {
  const links = new Map<string, number>();
  const add = (target: string | undefined, line: number) => {
    if (target && !NOT_A_PATH.test(target) && !links.has(target)) links.set(target, line);
  };
  const isPath = (text = '') => /[./]\w/.test(text);
  for (const { node, line, follows } of nodes) {
    // In list[0](call), nobody meant a link.
    if (node.type === 'image' || (node.type === 'link' && !/[\w\]]/.test(follows))) add(node.url, line);
    if (node.type === 'definition' && !node.identifier.startsWith('^') && isPath(node.url)) add(node.url, line);
    if (node.type !== 'html' && node.type !== 'text') continue;
    for (const { 1: target, index } of node.value.matchAll(node.type === 'html' ? HTML_LINK : STRAY_DEFINITION)) {
      if (node.type === 'html' || isPath(target)) add(target, line + node.value.slice(0, index).split('\n').length - 1);
    }
  }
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
  const symbols = new Set(
    [...after.keys()].flatMap((path) => (!isHeldout(path) && languageOf(path)?.symbolLink) || []),
  );
  const isOpaque = (path: string): boolean =>
    path !== '.' && (['link', 'submodule'].includes(after.get(path)?.mode ?? '') || isOpaque(posix.dirname(path)));

  return (page, target) => {
    const name = decodePercents(target.replace(/[#?].*/s, ''));
    // A site has routes, labels and built pages, which are not files.
    if (isSite && (name.startsWith('/') || !/\.(?!html$)\w+$/.test(name))) return true;
    if ([...symbols].some((symbol) => symbol.test(name))) return true;
    const path = posix.join(name.startsWith('/') ? '.' : posix.dirname(page), name).replace(/\/$/, '');
    // Above the root, a host serves its own pages, such as ../../issues.
    if (path.startsWith('..') && !/\.\w+$/.test(path)) return true;
    if (isHeldout(path) || isOpaque(path)) return true;
    return present.has(path) || PAGE_ENDINGS.some((ending) => present.has(path.replace(/\.html$/, '') + ending));
  };
}
