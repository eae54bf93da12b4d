import { existsSync } from 'node:fs';
import { AssayError, diskFull } from '../../util/errors.ts';
import { readLineIfPresent } from '../../util/files.ts';

export interface Machine {
  platform: string;
  inContainer: boolean;
  appArmorRestricts: boolean;
}

export function thisMachine(): Machine {
  return {
    platform: process.platform,
    inContainer: existsSync('/.dockerenv') || existsSync('/run/.containerenv'),
    appArmorRestricts: readLineIfPresent('/proc/sys/kernel/apparmor_restrict_unprivileged_userns') === '1',
  };
}

const APPARMOR_FIX = `AppArmor keeps bubblewrap from making user namespaces. Allow it:
  echo 'abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }' | sudo tee /etc/apparmor.d/bwrap
  sudo apparmor_parser -r /etc/apparmor.d/bwrap`;
const CONTAINER_FIX = `This container forbids the namespaces that bubblewrap needs. Start it with:
  docker run --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined
  podman run --security-opt seccomp=unconfined --security-opt label=disable --security-opt unmask=ALL`;
const NAMESPACE_FIX = `Allow user namespaces:
  sudo sysctl -e -w user.max_user_namespaces=15000 kernel.unprivileged_userns_clone=1`;
const ENGINE_FIX = 'Install Docker or Podman and start it. Then `assay init` builds an image for this project.';
const FORBIDDEN =
  /new namespace|unshare failed|uid map|RTM_NEWADDR|Operation not permitted|Failed to make \/ slave|Failed to mount tmpfs/;

export function bubblewrapMissing({ platform }: Machine): AssayError {
  if (platform === 'linux') {
    return new AssayError('no-sandbox', 'No sandbox can start: bubblewrap is not installed.', {
      hint: 'Install it: `sudo apt-get install bubblewrap`, or `sudo dnf install bubblewrap`.',
    });
  }
  return new AssayError('no-sandbox', 'No sandbox can start: bubblewrap runs only on Linux.', { hint: ENGINE_FIX });
}

export function bubblewrapFailed(stderr: string, machine: Machine): AssayError {
  if (stderr.includes('No space left on device') && !/namespace|unshare/.test(stderr)) return diskFull(stderr);
  const fix = machine.inContainer ? CONTAINER_FIX : machine.appArmorRestricts ? APPARMOR_FIX : NAMESPACE_FIX;
  const hint = FORBIDDEN.test(stderr) ? fix : undefined;
  return new AssayError('no-sandbox', `The sandbox did not start: ${stderr.trim()}`, { hint });
}
