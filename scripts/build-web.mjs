// Builds each page as one HTML file that holds its script, style and font, and may load nothing else.
import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

const PAGES = {
  dashboard: { title: 'Assay', body: '' },
  // src/server/lens.ts puts a run into this element.
  lens: { title: 'Assay Lens', body: '<script type="application/json" id="run"></script>' },
};

const hashOf = (text) => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

function html({ title, body }, script, style) {
  const policy = [
    "default-src 'none'",
    `script-src ${hashOf(script)}`,
    `style-src ${hashOf(style)}`,
    'font-src data:',
    'img-src data:',
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
  ];
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
<title>${title}</title>
<link rel="icon" href="data:image/svg+xml;base64,${readFileSync('web/ui/mark.svg', 'base64')}">
<style>${style}</style>
</head>
<body>
<div id="root"></div>
<noscript>This page needs JavaScript.</noscript>
${body}
<script>${script}</script>
</body>
</html>
`;
}

/** Returns the files that went into them. */
export async function buildPages() {
  const { outputFiles, metafile } = await build({
    entryPoints: Object.fromEntries(Object.keys(PAGES).map((name) => [name, `web/${name}/main.tsx`])),
    outdir: 'dist/assets',
    write: false,
    metafile: true,
    bundle: true,
    minify: true,
    target: ['chrome123', 'firefox121', 'safari17.5'],
    loader: { '.woff2': 'dataurl', '.svg': 'dataurl' },
    logLevel: 'warning',
  });
  const output = (name) => outputFiles.find(({ path }) => path.endsWith(`/${name}`)).text;
  for (const [name, page] of Object.entries(PAGES)) {
    // esbuild escapes the end tag, but not the start of a comment, which also changes how HTML reads a script.
    const script = output(`${name}.js`).replaceAll('<!--', '\\x3c!--');
    writeFileSync(`dist/assets/${name}.html`, html(page, script, output(`${name}.css`)));
  }
  return Object.keys(metafile.inputs);
}
