/**
 * Makes the function that answers a line `{id, op, in}` with a line, by calling an export of what `load` gives.
 * realm-guest.cjs compiles it again inside each realm, so it may name nothing of this file.
 */
exports.answering = (load, { name, operations }, finite) => {
  const { parse, stringify } = JSON;

  async function perform(op, input) {
    const loaded = await load();
    const holderOf = (key) => [loaded, loaded.default].find((holder) => typeof holder?.[key] === 'function');
    if (op === '__describe') return { module: name, operations: operations.filter(holderOf) };
    const holder = operations.includes(op) && holderOf(op);
    if (!holder) throw Object.assign(new Error(`There is no operation ${op}.`), { code: 'ENOOP' });
    return holder[op](input);
  }

  return async (line) => {
    const { id, op, in: input } = parse(line);
    try {
      return stringify({ id, out: (await perform(op, input)) ?? null }, finite);
    } catch (error) {
      const code = typeof error?.code === 'string' ? error.code : 'EUNCAUGHT';
      const message = String(code === 'EUNCAUGHT' ? error : (error.message ?? code));
      return stringify({ id, error: { code, message } });
    }
  };
};
