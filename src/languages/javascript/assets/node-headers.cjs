// Loaded by each Node that may install a package. node-gyp would download the headers that this very Node came with.
const { existsSync } = require('node:fs');
const { join } = require('node:path');

const { argv, env, execPath } = process;
if (/\/node-gyp(\.js)?$/.test(argv[1] ?? '')) {
  const prefix = join(execPath, '../..');
  // As for Electron.
  const isForAnother = env.npm_config_target || argv.some((word) => /^--(target|nodedir)(=|$)/.test(word));
  if (!isForAnother && existsSync(join(prefix, 'include/node/node.h'))) env.npm_config_nodedir ||= prefix;
}
