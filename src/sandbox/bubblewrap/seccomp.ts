import { constants } from 'node:os';

/** Each architecture's audit number, with that of add_key. The next two calls are request_key and keyctl. */
const ADD_KEY = {
  x64: [0xc000003e, 248],
  ia32: [0x40000003, 286],
  arm64: [0xc00000b7, 217],
  arm: [0x40000028, 309],
} as const;

const [LOAD, AND, IF_EQUAL, IF_ABOVE, IF_AT_LEAST, RETURN] = [0x20, 0x54, 0x15, 0x25, 0x35, 0x06];
const [CALL_FIELD, ARCHITECTURE_FIELD] = [0, 4];
const [ALLOW, FAIL_WITH] = [0x7fff0000, 0x00050000];
const WITHOUT_X32_BIT = 0xbfffffff;

/** A seccomp program that closes the kernel's keyrings. No namespace hides them, and logins keep tickets there. */
export const NO_KEYRINGS = Buffer.concat([
  ...Object.values(ADD_KEY).flatMap(([architecture, addKey]) => [
    instruction(LOAD, ARCHITECTURE_FIELD),
    instruction(IF_EQUAL, architecture, { otherwiseSkip: 5 }),
    instruction(LOAD, CALL_FIELD),
    instruction(AND, WITHOUT_X32_BIT),
    instruction(IF_AT_LEAST, addKey, { otherwiseSkip: 2 }),
    instruction(IF_ABOVE, addKey + 2, { thenSkip: 1 }),
    instruction(RETURN, FAIL_WITH | constants.errno.ENOSYS),
  ]),
  instruction(RETURN, ALLOW),
]);

function instruction(code: number, operand: number, { thenSkip = 0, otherwiseSkip = 0 } = {}): Buffer {
  const bytes = Buffer.from([code, 0, thenSkip, otherwiseSkip, 0, 0, 0, 0]);
  bytes.writeUInt32LE(operand, 4);
  return bytes;
}
