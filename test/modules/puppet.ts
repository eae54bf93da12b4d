import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export const write = (path, content) => `cat > ${path} <<'END'\n${content}END\n`;

/** An agent that sends the test all it can see, and runs the script that it gets back. `together` attempts must be running at once. */
export async function puppet(scripts, { together = 1 } = {}) {
  const seen = [];
  const waiting = [];
  const server = createServer(async (request, response) => {
    const script = scripts[seen.push(await text(request)) - 1] ?? '';
    waiting.push(() => response.end(script));
    if (waiting.length >= together) for (const release of waiting.splice(0)) release();
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => server.close());
  const host = `127.0.0.1:${server.address().port}`;
  const command = `{ cat; find . -type f | sort | sed 's/^/FILE /'; cat $(find . -type f); } | curl -sS --data-binary @- http://${host}/ | sh`;
  return {
    seen,
    policy: {
      'assay.toml': `agent = "puppet"\n[agents.puppet]\ncommand = ${JSON.stringify(['sh', '-c', command])}\nhosts = ["${host}"]\n`,
    },
  };
}
