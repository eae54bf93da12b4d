import { constants } from 'node:os';

/** Each architecture's audit number, and its numbers for some calls. After add_key come request_key and keyctl. */
const ARCHITECTURES = [
  { name: 'x64', audit: 0xc000003e, addKey: 248, clone: 56, unshare: 272 },
  { name: 'ia32', audit: 0x40000003, addKey: 286, clone: 120, unshare: 310 },
  { name: 'arm64', audit: 0xc00000b7, addKey: 217, clone: 220, unshare: 97 },
  { name: 'arm', audit: 0x40000028, addKey: 309, clone: 120, unshare: 337 },
] as const;
const OLD_CALLS = { chmod: 15, fchmod: 94, creat: 8, mknod: 14, open: 5 };
/** The calls that give a file its mode. */
const MODE_CALLS: Record<(typeof ARCHITECTURES)[number]['name'], Partial<Record<ModeCall, number>>> = {
  x64: { chmod: 90, fchmod: 91, creat: 85, mknod: 133, open: 2, openat: 257, mknodat: 259, fchmodat: 268 },
  ia32: { ...OLD_CALLS, openat: 295, mknodat: 297, fchmodat: 306 },
  arm64: { fchmod: 52, openat: 56, mknodat: 33, fchmodat: 53 },
  arm: { ...OLD_CALLS, openat: 322, mknodat: 324, fchmodat: 333 },
};
/** Which argument is the mode, from 0. */
const MODE_AT = { chmod: 1, fchmod: 1, creat: 1, mknod: 1, open: 2, openat: 3, mknodat: 2, fchmodat: 2 };
type ModeCall = keyof typeof MODE_AT;
const [IO_URING_SETUP, CLONE3, OPENAT2, FCHMODAT2] = [425, 435, 437, 452];
const SET_ID = 0o6000;
/** O_CREAT and O_TMPFILE. Without either, an open's mode is whatever the register held. */
const CREATES = 0o100 | 0o20000000;
const CLONE_NEWCGROUP = 0x02000000;

const [LOAD, AND, IF_EQUAL, IF_ANY_BIT, RETURN] = [0x20, 0x54, 0x15, 0x45, 0x06];
const [CALL_FIELD, ARCHITECTURE_FIELD, ARGUMENTS_FIELD] = [0, 4, 16];
const [ALLOW, FAIL_WITH] = [0x7fff0000, 0x00050000];
const WITHOUT_X32_BIT = 0xbfffffff;

const ABSENT = [instruction(RETURN, FAIL_WITH | constants.errno.ENOSYS)];
const FORBIDDEN = [instruction(RETURN, FAIL_WITH | constants.errno.EPERM)];
const NO_NEW_CGROUP = whenArgumentHas(0, CLONE_NEWCGROUP, FORBIDDEN);

/**
 * Closes the kernel's keyrings: no namespace hides them, and logins keep tickets there. For root it also closes new
 * cgroup namespaces, in which the host's control groups, which root owns, could be mounted. The flags of clone3 cannot
 * be read from here, and programs fall back to clone without it.
 */
export function seccompProgram({ asRoot, forbidsSetId }: { asRoot: boolean; forbidsSetId: boolean }): Buffer {
  return Buffer.concat([
    instruction(LOAD, ARCHITECTURE_FIELD),
    ...ARCHITECTURES.flatMap(({ name, audit, addKey, clone, unshare }) =>
      when(IF_EQUAL, audit, [
        instruction(LOAD, CALL_FIELD),
        instruction(AND, WITHOUT_X32_BIT),
        ...[addKey, addKey + 1, addKey + 2, ...(asRoot ? [CLONE3] : [])].flatMap((call) =>
          when(IF_EQUAL, call, ABSENT),
        ),
        ...(asRoot ? [clone, unshare] : []).flatMap((call) => when(IF_EQUAL, call, NO_NEW_CGROUP)),
        ...(forbidsSetId ? noSetId(MODE_CALLS[name]) : []),
        instruction(RETURN, ALLOW),
      ]),
    ),
    instruction(RETURN, ALLOW),
  ]);
}

/** The modes that openat2 and io_uring give cannot be read from here, and programs do without both. */
function noSetId(calls: Partial<Record<ModeCall, number>>): Buffer[] {
  const guard = (name: ModeCall) => {
    const byMode = whenArgumentHas(MODE_AT[name], SET_ID, FORBIDDEN);
    return name.startsWith('open') ? whenArgumentHas(MODE_AT[name] - 1, CREATES, byMode) : byMode;
  };
  return [
    ...[IO_URING_SETUP, OPENAT2].flatMap((call) => when(IF_EQUAL, call, ABSENT)),
    ...when(IF_EQUAL, FCHMODAT2, guard('fchmodat')),
    ...Object.entries(calls).flatMap(([name, call]) => when(IF_EQUAL, call, guard(name as ModeCall))),
  ];
}

/** Any other call is allowed. */
function whenArgumentHas(index: number, bits: number, body: Buffer[]): Buffer[] {
  return [instruction(LOAD, ARGUMENTS_FIELD + 8 * index), ...when(IF_ANY_BIT, bits, body), instruction(RETURN, ALLOW)];
}

function when(test: number, operand: number, body: Buffer[]): Buffer[] {
  return [instruction(test, operand, body.length), ...body];
}

function instruction(code: number, operand: number, otherwiseSkip = 0): Buffer {
  const bytes = Buffer.from([code, 0, 0, otherwiseSkip, 0, 0, 0, 0]);
  bytes.writeUInt32LE(operand, 4);
  return bytes;
}
