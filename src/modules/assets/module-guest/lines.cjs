// Lines over a file descriptor, with no event loop, so that a caller need not be async.
const { readSync, writeSync } = require('node:fs');

const buffer = Buffer.allocUnsafe(2 ** 16);
const pause = new Int32Array(new SharedArrayBuffer(4));

/** Node makes a descriptor non-blocking once anything uses it as a stream. */
function blocking(transfer) {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      if (error.code !== 'EAGAIN' && error.code !== 'EINTR') throw error;
      Atomics.wait(pause, 0, 0, 1);
    }
  }
}

/** Empty at the end of input. The other side sends one line, and then waits. */
exports.readLine = (fd) => {
  for (const parts = []; ; ) {
    const size = blocking(() => readSync(fd, buffer, 0, buffer.length, null));
    const isLast = size === 0 || buffer[size - 1] === 10;
    if (isLast && parts.length === 0) return buffer.toString('utf8', 0, size);
    parts.push(Buffer.from(buffer.subarray(0, size)));
    if (isLast) return Buffer.concat(parts).toString();
  }
};

exports.writeLine = (fd, text) => {
  const bytes = Buffer.from(`${text}\n`);
  for (let sent = 0; sent < bytes.length; ) sent += blocking(() => writeSync(fd, bytes, sent));
};

/** For JSON.stringify, which would turn these into null. A schema that allows null would never notice. */
exports.finite = (_, value) => {
  if (typeof value === 'number' && !Number.isFinite(value)) throw new Error(`JSON cannot hold ${value}.`);
  return value;
};
