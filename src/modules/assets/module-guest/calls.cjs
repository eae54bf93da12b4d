// How a JavaScript module calls another. Assay, outside the sandbox, checks the edge and both schemas.
const { openSync } = require('node:fs');
const { finite, readLine, writeLine } = require('./lines.cjs');

const folder = process.env.ASSAY_CALLS;
let pipes;

function exchange(request) {
  if (!folder) return { error: { code: 'no-edge', message: 'No edge with `call = true` leaves this module.' } };
  pipes ??= ['turn', 'ask', 'answer'].map((name) => openSync(`${folder}/${name}`, 'r+'));
  const [turn, ask, answer] = pipes;
  readLine(turn);
  try {
    writeLine(ask, request);
    return JSON.parse(readLine(answer));
  } finally {
    writeLine(turn, '');
  }
}

exports.call = (target, input = {}) => {
  const { out, error } = exchange(JSON.stringify({ to: target, in: input }, finite));
  if (error) throw Object.assign(new Error(error.message), { code: error.code });
  return out;
};
