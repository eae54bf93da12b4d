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

const record = (n) => `#[derive(Debug, Clone, PartialEq)]
pub struct Record${n} {
    pub name: String,
    pub size: u32,
}

pub fn parse${n}(line: &str) -> Option<Record${n}> {
    let (name, size) = line.split_once('=')?;
    let size = size.trim().parse::<u32>().ok()? + ${n};
    Some(Record${n} { name: name.trim().to_owned(), size })
}

#[test]
fn parses${n}() {
    assert_eq!(parse${n}("a = 1").map(|record| record.size), Some(${n + 1}));
}\n`;

const TINY = { crates: 2, changed: 1, code: range(20, part).join(''), files: [], title: 'one of 2 crates' };
const USUAL = {
  crates: 10,
  changed: 6,
  code: range(10, (n) => `pub mod file${n};\n`).join(''),
  files: range(10, (n) => [`file${n}.rs`, range(10, record).join('\n')]),
  title: 'a crate that 3 of 10 need: 17,000 lines, 1,000 tests',
};

/** Each crate needs the one before it. */
function workspace({ crates, code, files }) {
  const members = range(crates, (n) => [
    [
      `c${n}/Cargo.toml`,
      `[package]\nname = "c${n}"\nversion = "1.0.0"\nedition = "2021"\n[dependencies]\n${n ? `c${n - 1}.path = "../c${n - 1}"\n` : ''}`,
    ],
    [`c${n}/src/lib.rs`, `pub mod note;\npub fn number() -> u8 { include!("number.in") }\n${code}`],
    ...files.map(([name, text]) => [`c${n}/src/${name}`, text]),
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

export default async function* () {
  for (const project of [TINY, USUAL]) {
    const [judged, warm] = [workspace(project), workspace(project)];
    run(assay('init'), judged, env);
    run(['sh', '-c', 'git add -A && git commit -q -m Assay'], judged);
    const changing = (cwd, command) => (round) => {
      commit(cwd, { [`c${project.changed}/src/number.in`]: `${round}\n` });
      return { command, cwd, env };
    };
    const contenders = {
      ours: changing(judged, assay('judge')),
      theirs: changing(warm, ['cargo', 'test', '--workspace']),
    };
    for (const { command, cwd } of Object.values(contenders).map((prepare) => prepare(99))) run(command, cwd, env);
    const { ours, theirs } = await race(contenders);
    const work = `\`assay judge\` with one check, on a change to ${project.title}`;
    yield {
      work,
      ours: { ms: ours.ms },
      peer: '`cargo test` in a warm checkout',
      theirs: { ms: theirs.ms },
      atMost: 1.5,
    };
  }
}
