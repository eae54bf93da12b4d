import { execSync } from 'node:child_process';
import { chromium } from 'playwright-core';

/** The Chromium on PATH, with a fresh profile. It can look up no name, so it reaches only loopback and files. */
export function launchChromium() {
  return chromium.launch({
    executablePath: execSync('command -v chromium', { encoding: 'utf8' }).trim(),
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--no-proxy-server',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    ],
  });
}
