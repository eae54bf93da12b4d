import type { ImagePart } from '../../../languages/language.ts';

/** Its Node also carries a container's connections to the proxy, and runs most agents. */
const BASE = `node:${2 * Math.floor(Number.parseInt(process.versions.node, 10) / 2)}-trixie-slim`;

export function containerfileOf(parts: ImagePart[]): string {
  const packages = new Set(['ca-certificates', 'git', ...parts.flatMap((part) => part.packages ?? [])]);
  return `# The tools of this project's sandbox, where that is a container. After an edit, \`assay init\` builds it again.
FROM ${BASE}
RUN apt-get update \\
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends ${[...packages].join(' ')} \\
 && rm -rf /var/lib/apt/lists/*
${[...new Set(parts.flatMap((part) => part.lines ?? []))].map((line) => `${line}\n`).join('')}`;
}

/** Whether it is what Assay would write, here or on a machine with another Node. */
export function isSameContainerfile(found: string, own: string): boolean {
  const plain = (text: string) => text.replaceAll('\r\n', '\n').replace(/^FROM node:\d+-/m, '');
  return plain(found) === plain(own);
}
