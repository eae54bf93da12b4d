const PROSE = /\.(md|markdown|mdx|rst|adoc|asciidoc)$/i;
const NOTICE = /(^|\/)(readme|licen[cs]e|copying|notice|authors|contributors|changelog|changes|history|news)(\.txt)?$/i;
const IN_MANUAL = /(^|\/)(docs?|documentation)\/.*\.(txt|png|jpe?g|gif|svg|webp|pdf)$/is;

export function isDocumentation(path: string): boolean {
  return PROSE.test(path) || NOTICE.test(path) || IN_MANUAL.test(path);
}

export function isMarkdown(path: string): boolean {
  return /\.(md|markdown|mdx)$/i.test(path);
}
