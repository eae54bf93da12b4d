/** The last fenced block of some Markdown, or all of it if it has none. */
export function codeIn(markdown: string): string {
  const blocks = markdown.replaceAll('\r\n', '\n').matchAll(/^(`{3,})[^`\n]*\n([\s\S]*?)^\1[ \t]*$/gm);
  return [...blocks].at(-1)?.[2] ?? markdown;
}
