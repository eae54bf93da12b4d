const TITLES = ['Breaking changes', 'Features', 'Fixes'];

function titleOf({ type, breaking }) {
  if (breaking) return 'Breaking changes';
  if (type === 'feat') return 'Features';
  return type === 'fix' || type === 'perf' ? 'Fixes' : undefined;
}

function lineOf({ scope, subject }) {
  return scope ? `- **${scope}:** ${subject}` : `- ${subject}`;
}

export function render({ version, changes }) {
  const sections = TITLES.flatMap((title) => {
    const lines = changes.filter((change) => titleOf(change) === title).map(lineOf);
    return lines.length > 0 ? [`### ${title}\n\n${lines.join('\n')}`] : [];
  });
  const body = sections.join('\n\n') || 'No changes for users.';
  return { markdown: `## ${version}\n\n${body}\n`, listed: changes.filter(titleOf).length };
}
