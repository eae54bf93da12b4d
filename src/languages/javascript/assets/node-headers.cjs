// Loaded by each Node that may install a package. node-gyp would download the headers that this very Node came with.
const { existsSync } = require('node:fs');
const { join } = require('node:path');

const { argv, env, execPath } = process;
if (/\/node-gyp(\.js)?$/.test(argv[1] ?? '')) {
  const prefix = join(execPath, '../..');
  // As for Electron.
  const isForAnother = env.npm_config_target || argv.some((word) => /^--(target|nodedir)(=|$)/.test(word));
  const has = (header) => existsSync(join(prefix, 'include', header));
  if (!isForAnother && has('node/node.h')) env.npm_config_nodedir ||= prefix;
  // A Node that shares libuv and OpenSSL, as conda's does, has their headers beside its own.
  if (env.npm_config_nodedir === prefix && prefix !== '/usr' && !has('node/uv.h') && has('uv.h')) {
    for (const name of ['C_INCLUDE_PATH', 'CPLUS_INCLUDE_PATH'])
      env[name] = [env[name] || [], join(prefix, 'include')].flat().join(':');
  }
}
