// Runs in a container, and carries its connections to the proxy over standard input and output: see relay.ts.
const { createServer, Socket } = require('node:net');

const [host, port] = process.argv.slice(-2);
// process.stdout would block on a full pipe, and then nothing would read the replies that drain it.
const outside = new Socket({ fd: 1, readable: false });
const clients = new Map();
let count = 0;

createServer({ noDelay: true }, (client) => {
  const id = `${++count}`;
  clients.set(id, client);
  outside.write(`open ${id}\n`);
  client.on('data', (bytes) => {
    client.pause();
    outside.write(`data ${id} ${bytes.toString('base64')}\n`, () => client.resume());
  });
  client.on('error', () => {});
  client.on('close', () => {
    clients.delete(id);
    outside.write(`end ${id}\n`);
  });
}).listen(Number(port), host, () => outside.write('.'));

require('node:readline')
  .createInterface({ input: process.stdin })
  .on('line', (line) => {
    const [kind, id, data] = line.split(' ');
    if (kind === 'data') clients.get(id)?.write(data, 'base64');
    else clients.get(id)?.end();
  });
