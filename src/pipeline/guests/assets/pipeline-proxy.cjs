// Node's fetch, http and https ignore the proxy variables, and the proxy is a sandbox's only way out.
const http = require('node:http');
const https = require('node:https');
const net = require('node:net');
const tls = require('node:tls');

const proxy = new URL(process.env.HTTP_PROXY);
const direct = (process.env.NO_PROXY ?? '').split(',');

function tunnel(host, port, done) {
  if (direct.includes(host)) {
    const socket = net.connect(port, host, () => done(null, socket.off('error', done))).once('error', done);
    return;
  }
  const path = `${net.isIPv6(host) ? `[${host}]` : host}:${port}`;
  const createConnection = () => net.connect(Number(proxy.port), proxy.hostname);
  const request = http.request({ method: 'CONNECT', path, createConnection }).on('error', done);
  request.end().on('connect', ({ statusCode }, socket) => {
    if (statusCode === 200) return done(null, socket);
    socket.destroy();
    done(new Error(statusCode === 403 ? `This node may not reach ${path}.` : `${path} cannot be reached.`));
  });
}

function connect(name, port, secure, options, done) {
  const host = name.replace(/^\[|\]$/g, '');
  tunnel(host, Number(port) || (secure ? 443 : 80), (error, socket) => {
    if (error || !secure) return done(error, socket);
    const servername = options.servername || (net.isIP(host) ? undefined : host);
    const secured = tls.connect({ ...options, host, servername, socket }, () => done(null, secured.off('error', done)));
    secured.once('error', done);
  });
}

http.Agent.prototype.createConnection = (options, done) => connect(options.host, options.port, false, {}, done);
https.Agent.prototype.createConnection = (options, done) => connect(options.host, options.port, true, options, done);

const builtInFetch = globalThis.fetch;
let dispatcher;
globalThis.fetch = function fetch(resource, options) {
  // Node gives out the class of its dispatcher only through the one that it makes as it loads Headers.
  new Headers();
  dispatcher ??= new globalThis[Symbol.for('undici.globalDispatcher.1')].constructor({
    connect: ({ hostname, port, protocol }, done) => connect(hostname, port, protocol === 'https:', {}, done),
  });
  return builtInFetch(resource, { dispatcher, ...options });
};
