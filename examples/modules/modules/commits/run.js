const HEADER = /^(?<type>[a-z]+)(?:\((?<scope>[^()]+)\))?(?<bang>!)?: +(?<subject>\S.*)$/i;

export function parse({ messages }) {
  const changes = [];
  const skipped = [];
  for (const message of messages) {
    const [header, ...body] = message.trim().split(/\r?\n/);
    const found = HEADER.exec(header.trim())?.groups;
    if (!found) {
      skipped.push(header);
      continue;
    }
    const breaking = Boolean(found.bang) || body.some((line) => /^BREAKING[ -]CHANGE:/.test(line));
    changes.push({ type: found.type.toLowerCase(), scope: found.scope ?? null, subject: found.subject, breaking });
  }
  return { changes, skipped };
}
