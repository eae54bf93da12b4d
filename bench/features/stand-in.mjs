// Stands in for a model, and under /N for an API with N pages. It listens on loopback, and prints its port.
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

const message = { role: 'assistant', content: '{"team": "sales", "urgent": false}' };
const usage = { prompt_tokens: 100, completion_tokens: 10 };

const server = createServer(async (request, response) => {
  await text(request);
  const [, pages, page] = /^\/(\d+)\/orders\?page=(\d+)$/.exec(request.url)?.map(Number) ?? [];
  const orders = { page, pages, total: pages, orders: [{ id: page }] };
  const answer = { id: 'a', created: 1, choices: [{ index: 0, message, finish_reason: 'stop' }], usage };
  response.setHeader('content-type', 'application/json').end(JSON.stringify(pages ? orders : answer));
});
server.listen(0, '127.0.0.1', () => console.log(server.address().port));
