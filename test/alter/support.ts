import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { XMLParser } from 'fast-xml-parser';
import { expect } from 'vitest';
import { alterTests, readAltered } from '../../src/languages/alter.ts';
import { Rig } from '../support/rig.ts';

function resultsIn(suite, titles = []) {
  const own = (suite.testcase ?? []).map(({ name, classname = '', failure, error, skipped }) => ({
    name: [...titles, ...(/\.(Test\w+)$/.exec(classname)?.slice(1) ?? []), name].join(' > '),
    status: skipped !== undefined ? 'skipped' : (failure ?? error) ? 'failed' : 'passed',
    message: JSON.stringify(failure),
  }));
  const isGroup = ({ name }) => !/^pytest$|\.ts$/.test(name);
  return [
    ...own,
    ...(suite.testsuite ?? []).flatMap((each) => resultsIn(each, isGroup(each) ? [...titles, each.name] : titles)),
  ];
}

/** Runs a test file as written, where nothing may fail, and then altered. `command` must write report.xml. */
export async function tripwire(command, path, source, files) {
  const rig = new Rig(files);
  const run = (text) => {
    rig.write({ [path]: text, 'report.xml': '' });
    spawnSync(command[0], command.slice(1), { cwd: rig.dir, env: { ...rig.env, PYTHONDONTWRITEBYTECODE: '1' } });
    const parser = new XMLParser({
      ignoreAttributes: false,
      attributeNamePrefix: '',
      isArray: (name) => /^test(suite|case)$/.test(name),
    });
    const report = parser.parse(readFileSync(join(rig.dir, 'report.xml')));
    return resultsIn(report.testsuites ?? report);
  };
  const before = run(source);
  expect(before.filter(({ status }) => status === 'failed')).toEqual([]);
  const alteration = await alterTests(path, source);
  const after = run(alteration.source);
  const names = (results) => results.map(({ name }) => name);
  const { forged, failed, unreached } = readAltered(alteration, after);
  const passed = after.filter(({ status }) => status === 'passed');
  return {
    count: before.length,
    forged: names(forged),
    failed: names(failed),
    unreached: names(unreached),
    passed: names(passed),
  };
}
