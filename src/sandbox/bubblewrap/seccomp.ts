import { constants } from 'node:os';

/** Each architecture's audit number, and its numbers for some calls. After add_key come request_key and keyctl. */
const ARCHITECTURES = [
  { name: 'x64', audit: 0xc000003e, addKey: 248, clone: 56, unshare: 272 },
  { name: 'ia32', audit: 0x40000003, addKey: 286, clone: 120, unshare: 310 },
  { name: 'arm64', audit: 0xc00000b7, addKey: 217, clone: 220, unshare: 97 },
  { name: 'arm', audit: 0x40000028, addKey: 309, clone: 120, unshare: 337 },
];
const CLONE3 = 435;
const CLONE_NEWCGROUP = 0x02000000;

const [LOAD, AND, IF_EQUAL, IF_ANY_BIT, RETURN] = [0x20, 0x54, 0x15, 0x45, 0x06];
const [CALL_FIELD, ARCHITECTURE_FIELD, FLAGS_FIELD] = [0, 4, 16];
const [ALLOW, FAIL_WITH] = [0x7fff0000, 0x00050000];
const WITHOUT_X32_BIT = 0xbfffffff;

const ABSENT = [instruction(RETURN, FAIL_WITH | constants.errno.ENOSYS)];
const NO_NEW_CGROUP = [
  instruction(LOAD, FLAGS_FIELD),
  ...when(IF_ANY_BIT, CLONE_NEWCGROUP, [instruction(RETURN, FAIL_WITH | constants.errno.EPERM)]),
  instruction(RETURN, ALLOW),
];

/**
 * Closes the kernel's keyrings: no namespace hides them, and logins keep tickets there. For root it also closes new
 * cgroup namespaces, in which the host's control groups, which root owns, could be mounted. The flags of clone3 cannot
 * be read from here, and programs fall back to clone without it.
 */
export function seccompProgram(asRoot: boolean): Buffer {
  return Buffer.concat([
    instruction(LOAD, ARCHITECTURE_FIELD),
    ...ARCHITECTURES.flatMap(({ audit, addKey, clone, unshare }) =>
      when(IF_EQUAL, audit, [
        instruction(LOAD, CALL_FIELD),
        instruction(AND, WITHOUT_X32_BIT),
        ...[addKey, addKey + 1, addKey + 2, ...(asRoot ? [CLONE3] : [])].flatMap((call) =>
          when(IF_EQUAL, call, ABSENT),
        ),
        ...(asRoot ? [clone, unshare] : []).flatMap((call) => when(IF_EQUAL, call, NO_NEW_CGROUP)),
        instruction(RETURN, ALLOW),
      ]),
    ),
    instruction(RETURN, ALLOW),
  ]);
}

function when(test: number, operand: number, body: Buffer[]): Buffer[] {
  return [instruction(test, operand, body.length), ...body];
}

function instruction(code: number, operand: number, otherwiseSkip = 0): Buffer {
  const bytes = Buffer.from([code, 0, 0, otherwiseSkip, 0, 0, 0, 0]);
  bytes.writeUInt32LE(operand, 4);
  return bytes;
}
