// Runs a command in a network of its own. Usage: apart.mjs FOLDER PORT,PORT COMMAND…
// Only those ports of the machine's loopback reach it, each through a socket file in the folder.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';

const [folder, ports, ...command] = process.argv.slice(2);
const isInside = process.env.APART === 'yes';
for (const port of ports.split(',')) {
  const ends = [{ path: `${folder}/${port}.sock` }, { host: '127.0.0.1', port }];
  const [from, to] = isInside ? ends.reverse() : ends;
  const server = createServer((socket) => pipeline(socket, connect(to), socket, () => {}));
  await once(server.listen(from), 'listening');
}
const apart = ['bwrap', '--dev-bind', '/', '/', '--unshare-net', '--die-with-parent', ...process.argv];
const [program, ...args] = isInside ? command : apart;
const child = spawn(program, args, { stdio: 'inherit', env: { ...process.env, APART: 'yes' } });
child.on('exit', (code) => process.exit(code ?? 1));
