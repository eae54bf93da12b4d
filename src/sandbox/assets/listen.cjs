// Runs in a new sandbox before its command. A socket stays in the network namespace where it was made, so the
// kernel can accept connections on this one from outside, and no relay has to stay behind.
const [host, port] = process.argv.slice(2);
const server = require('node:net').createServer();
server.listen(Number(port), host, () => process.send('listening', server, () => process.exit(0)));
