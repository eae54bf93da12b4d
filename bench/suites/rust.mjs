// A second Rust check, beside `cargo test` in a checkout that was built before. Each round changes code that one
// crate includes. That file does not end in .rs, so the verdict is one run of the check, with no tripwire after it.
import { execFileSync } from 'node:child_process';
import { assay, ENV, race, repository, run, writeFiles } from '../measure.mjs';

const SYSROOT = execFileSync('rustc', ['--print', 'sysroot'], { encoding: 'utf8' }).trim();
const env = { PATH: `${SYSROOT}/bin:${ENV.PATH}` };
const range = (length, make) => Array.from({ length }, (_, n) => make(n));

const part = (n) => `pub mod m${n} {
    #[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
    pub struct Row(pub u32, pub String);
    pub fn count(rows: &[Row]) -> usize { rows.iter().cloned().collect::<std::collections::BTreeSet<_>>().len() }
    #[test]
    fn counts() { assert_eq!(count(&[Row(${n}, "a".into())]), 1); }
}\n`;

/** Each crate needs the one before it. */
function workspace(crates) {
  const members = range(crates, (n) => [
    [
      `c${n}/Cargo.toml`,
      `[package]\nname = "c${n}"\nversion = "1.0.0"\nedition = "2021"\n[dependencies]\n${n ? `c${n - 1}.path = "../c${n - 1}"\n` : ''}`,
    ],
    [`c${n}/src/lib.rs`, `pub mod note;\npub fn number() -> u8 { include!("number.in") }\n${range(20, part).join('')}`],
    [`c${n}/src/number.in`, '100\n'],
    [`c${n}/src/note.rs`, '/// ```\n/// assert!(true);\n/// ```\npub fn note() {}\n'],
  ]);
  const root = `[workspace]\nmembers = ${JSON.stringify(range(crates, (n) => `c${n}`))}\nresolver = "2"\n`;
  return repository({
    '.gitignore': 'target\nCargo.lock\n',
    'Cargo.toml': root,
    ...Object.fromEntries(members.flat()),
  });
}

function commit(dir, files) {
  writeFiles(dir, files);
  run(['git', 'commit', '-qam', 'Change'], dir);
}

export default async function* ({ large }) {
  for (const crates of large ? [2, 10] : [2]) {
    const [judged, warm] = [workspace(crates), workspace(crates)];
    run(assay('init'), judged, env);
    run(['sh', '-c', 'git add -A && git commit -q -m Assay'], judged);
    const changing = (cwd, command) => (round) => {
      commit(cwd, { [`c${crates - 1}/src/number.in`]: `${round}\n` });
      return { command, cwd, env };
    };
    const contenders = {
      ours: changing(judged, assay('judge')),
      theirs: changing(warm, ['cargo', 'test', '--workspace']),
    };
    for (const { command, cwd } of Object.values(contenders).map((prepare) => prepare(99))) run(command, cwd, env);
    const { ours, theirs } = await race(contenders);
    const work = `\`assay judge\` with one check, on a change to one of ${crates} crates`;
    yield {
      work,
      ours: { ms: ours.ms },
      peer: '`cargo test` in a warm checkout',
      theirs: { ms: theirs.ms },
      atMost: 1.5,
    };
  }
}
