// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these strings are guests' code
import { expect, test } from 'vitest';
import { Rig } from '../support/rig.ts';
import { act, js, lineOf, map, root, run, shell } from './support.ts';

test('braces, prints and early returns mean what they do in the language', async () => {
  const { value, node, code } = await run(
    new Rig(),
    root(
      act('BRACE', `// it's a comment }\nx = "}"  # }\nreturn [x, '{', f"{x}}}", """\n}"""]`),
      js('JSBRACE', "/* } */ const r = /[}']/; // }\nreturn ['}', `}${'}'}`, r.test('}'), 4 / 2 / 1]"),
      shell('SHBRACE', `// it's a comment }\necho "}" '}' \\} # }\ncat <<EOF\n} it's\nEOF`),
      act('PRINT', 'print("=42")\nprint("oops", file=sys.stderr)\nreturn 1'),
      js('LOG', 'console.log("a", {b: 1}); return await Promise.resolve(2)'),
      js('OWNLOG', 'process.stdout.write("=9"); return require("node:path").basename("a/b")'),
      act('EARLY', 'for i in range(9):\n    if i == 3:\n        return i\nreturn -1'),
      act('TEXT', "  It's {plain} $0xTEXT\n    text", { language: 'TEXT' }),
      js(
        'LATER',
        'const { setTimeout } = await import("node:timers/promises"); return setTimeout(1, Buffer.from("a").length)',
      ),
    ),
  );
  expect(value).toEqual({
    BRACE: ['}', '{', '}}', '\n}'],
    JSBRACE: ['}', '}}', true, 2],
    SHBRACE: { stdout: "} } }\n} it's", stderr: '', exit_code: 0 },
    PRINT: 1,
    LOG: 2,
    OWNLOG: 'b',
    EARLY: 3,
    TEXT: "It's {plain} $0xTEXT\n  text",
    LATER: 1,
  });
  expect([node.PRINT.printed, node.LOG.printed, node.OWNLOG.printed]).toEqual(['=42\noops\n', 'a {"b":1}\n', '=9']);
  expect(code).toBe(0);
});

test('inputs stay text, and only interpolations are code', async () => {
  const rig = new Rig();
  const text = `'"""\`\${1+1} $(echo no) $0xT {x} \\n é😀\n*`;
  const { value, node } = await run(
    rig,
    root(
      `::CTX { $0xT: ${JSON.stringify(text)}, $plain: 7, $0xEMPTY: "" }`,
      act('PY', 'return [$0xT, f"<{$0xT}>{$plain:#x}", "$0xT", $plain]  # $0xNOWHERE'),
      js('JS', 'const $own = 1; return [$0xT, `<${$0xT}>`, "$0xT", $plain + $own] // $0xNOWHERE'),
      shell('SH', `own=1; printf '%s|' "$0xT" "\${0xT}" '$0xT' "$((plain_ + $plain + $own))" "$0xEMPTY" "$0xLIST"`),
      act('LIST', 'return [1, "a"]'),
    ),
  );
  expect(value.PY).toEqual([text, `<${text}>0x7`, '$0xT', 7]);
  expect(value.JS).toEqual([text, `<${text}>`, '$0xT', 8]);
  expect(value.SH.stdout).toBe(`${text}|${text}|$0xT|8||[1,"a"]|`);
  expect(node.SH.depends_on).toEqual(['0xLIST']);
});

test('a shell gets addresses of any name', async () => {
  const context = '::CTX { $name: "Ada", $size: 3, $export: true }';
  const { value } = await run(new Rig(), root(context, shell('SH', 'echo "$name $size $export"')));
  expect(value.SH.stdout).toBe('Ada 3 true');
});

test('an input of 20 MB reaches each language', async () => {
  const size = 20 * 2 ** 20;
  const { value } = await run(
    new Rig(),
    root(
      `::CTX { $0xBIG: "${'x'.repeat(size - 1)}é" }`,
      act('COPY', 'return $0xBIG', { type: 'String', asserts: `ASSERT len($0xCOPY) == ${size}` }),
      js('JS', 'return $0xCOPY.length'),
      shell('SH', 'echo ${#0xCOPY}'),
    ),
  );
  expect([value.COPY.length, value.JS, value.SH.stdout]).toEqual([size, size, `${size}`]);
});

test('integers above 2^53 and 1.0 are exact', async () => {
  const { stdout, status } = await run(
    new Rig(),
    root(
      '::CTX { $0xSTART: 9007199254740993 }',
      act('A', 'return [$0xSTART, 1.0, 10 ** 5000, 0.12345678901234567]'),
      act('B', 'return [$0xA[0] + 2, repr($0xA[1]), $0xA[2] == 10 ** 5000, $0xA[1]]', {
        asserts: 'ASSERT $0xB[0] - 2 == 9007199254740993 ASSERT $0xB[0] != 9007199254740996',
      }),
      js('C', 'return [$0xA[0] * 2n, $0xA[3]]'),
      map('D', '$0xB', 'return $0xX'),
    ),
  );
  expect(Object.values(status)).toEqual(Array(4).fill('COMPLETED'));
  expect(stdout).toContain('"$0xB": [9007199254740995,"1.0",true,1.0]');
  expect(stdout).toContain('"$0xD": [9007199254740995,"1.0",true,1.0]');
  expect(stdout).toContain('"$0xC": [18014398509481986,0.12345678901234566]');
});

test("a guest's failure points at the line in the user's file", async () => {
  const source = root(
    act('PY', '\n  // note\n  def half(n):\n      return n / 0\n  return half(1)'),
    js('JS', 'const a = 1;\nnull.field;'),
    js('OWN', 'require("os");\nthrow new RangeError("mine")'),
    shell('SH', 'true\nno-such-program'),
    act('PYSYNTAX', 'x = 1\nif x\n    return 1'),
    js('JSSYNTAX', 'let y = 1;\nlet y = 2;'),
  );
  const { node, stderr, code } = await run(new Rig(), source);
  const lines = Object.fromEntries(Object.entries(node).map(([name, { at }]) => [name, at.line]));
  expect(lines).toEqual({
    PY: lineOf(source, 'n / 0'),
    JS: lineOf(source, 'null.field'),
    OWN: lineOf(source, 'RangeError'),
    SH: lineOf(source, 'no-such-program'),
    PYSYNTAX: lineOf(source, 'if x'),
    JSSYNTAX: lineOf(source, 'let y = 2'),
  });
  expect(node.PY.output.error).toBe(
    `ZeroDivisionError: division by zero\n  at p.ae:${lines.PY}, in half\n  at p.ae:${lines.PY + 1}`,
  );
  expect(node.SH.output.error).toContain('exited with code 127: no-such-program: command not found');
  expect(stderr).toContain(`--> p.ae:${lines.PY}:7\n${lines.PY} |       return n / 0`);
  expect(code).toBe(1);
});

test('a result that JSON cannot hold, or no result at all, fails its node', async () => {
  const { node } = await run(
    new Rig(),
    root(
      act('SET', 'return {1}'),
      act('NAN', 'return float("nan")'),
      act('EXIT', 'sys.exit(3)'),
      act('DIE', 'import os\nos._exit(0)'),
      js('JSNAN', 'return [0 / 0]'),
      js('JSMAP', 'return new Map()'),
      js('NEVER', 'await new Promise(() => {})'),
      js('OWNNEVER', 'await new Promise(() => process)'),
      js('OWNEXIT', 'process.exit(0)'),
      js('STRAY', 'await new Promise(() => setTimeout(() => { throw new Error("late") }))'),
      shell('NUL', 'echo "$0xZERO"'),
      act('ZERO', 'return "\\0"'),
    ),
  );
  const errors = Object.values(node).map(({ output }) => output.error?.split('\n')[0]);
  expect(errors).toEqual([
    'TypeError: Object of type set is not JSON serializable. It is at result. Return sorted(...) of it.',
    expect.stringContaining('result is NaN. Fill it in'),
    'SystemExit: 3. A node gives its result with return.',
    'It exited before it returned.',
    'TypeError: The result holds NaN, which JSON cannot. It is at "0". Return a number or null in its place.',
    'TypeError: The result holds a Map, which JSON cannot. Return its contents in its place.',
    'Error: It awaits a promise that never settles.',
    'Error: It awaits a promise that never settles.',
    'It exited before it returned.',
    'Error: late',
    '$0xZERO holds a NUL character, which a shell variable cannot.',
    undefined,
  ]);
});

test('a guest that never ends fails only its own node', async () => {
  const { node, value } = await run(
    new Rig(),
    root(
      act('PY', 'import time\nprint("so far")\ntime.sleep(1000)'),
      js('JS', 'for (;;);'),
      shell('SH', 'sleep 1000'),
      act('TEXT', 'fine', { language: 'TEXT' }),
    ),
    ['--timeout', '1'],
  );
  for (const name of ['PY', 'JS', 'SH']) expect(node[name].output).toEqual({ error: 'It ran out of time (1 s).' });
  expect(value).toEqual({ TEXT: 'fine' });
});

test('a guest that eats memory, prints without end or returns too much fails only its own node', async () => {
  const { node, value } = await run(
    new Rig(),
    root(
      act('PY', 'import time\nkept = b"x" * 500_000_000\ntime.sleep(1000)'),
      js('JS', 'const kept = []; for (;;) kept.push(new Array(1e6).fill(1.5));'),
      act('LOUD', 'while True: print("x" * 100000)'),
      act('HUGE', 'return "x" * (65 * 2 ** 20)'),
      act('DEEP', 'value = []\nfor _ in range(300): value = [value]\nreturn value'),
      act('LONG', 'return [0] * 1_000_001'),
      map('EACH', '$0xLONG', 'return 1'),
      act('FINE', 'return 1'),
      js('JSFINE', 'return 2'),
    ),
    ['--memory', '400', '--max-parallel', '1'],
  );
  expect(['PY', 'JS', 'LOUD', 'HUGE', 'DEEP', 'EACH'].map((name) => node[name].output.error)).toEqual([
    'It ran out of memory (400 MB).',
    'It ran out of memory (400 MB).',
    'It printed more than 64 MB.',
    'The result is larger than 64 MB.',
    'The result is nested more than 256 deep.',
    '$0xLONG has more than 1,000,000 elements.',
  ]);
  expect(node.LOUD.printed.length).toBeLessThan(70_000);
  expect([value.FINE, value.JSFINE]).toEqual([1, 2]);
});

test('no node sees what another left in a warm interpreter or its scratch space', async () => {
  const look = `import os, glob, builtins
return [hasattr(json, "left"), hasattr(builtins, "left"), os.environ.get("LEFT"), glob.glob("/tmp/*") + glob.glob("/home/*/*"),
        len(glob.glob("/proc/[0-9]*"))]`;
  const { value } = await run(
    new Rig(),
    root(
      act('MEMORY', 'import builtins, os\njson.left = builtins.left = os.environ["LEFT"] = "x"\nreturn os.getpid()'),
      act('LOOK1', look),
      act('FILE', 'for path in ["/tmp/left", "/home/assay/left"]: open(path, "w")\nreturn 1'),
      act('LOOK2', look),
      act('DAEMON', 'import os, time\nif os.fork() == 0:\n    os.setsid()\n    time.sleep(1000)\nreturn 1'),
      act('LOOK3', look),
      act(
        'PARENT',
        'try:\n    return open("/proc/1/mem", "rb") and "open"\nexcept PermissionError:\n    return "shut"',
      ),
      js('JSLEAVE', 'left = Array.prototype.left = Object.prototype.left = JSON.left = 1; return 1'),
      js('OWNLEAVE', 'require("os").left = 1; require("fs").writeFileSync("/tmp/left", ""); return 1'),
      js('JSLOOK', 'return [typeof left, [].left ?? null, JSON.left ?? null, typeof this["pro" + "cess"], $0xJSLEAVE]'),
      js('OWNLOOK', 'return [require("os").left ?? null, require("fs").readdirSync("/tmp"), $0xOWNLEAVE]'),
      js(
        'REALM',
        'return [this.constructor instanceof Object, console.log instanceof Object, $0xJSLOOK instanceof Array]',
      ),
      js('LIST', 'return [1, 2, 3]'),
      map(
        'EACH',
        '$0xLIST',
        '$0xLIST.push(0); count = (typeof count === "number" ? count : 0) + 1; return [require("os") && count, $0xLIST.length]',
        { language: 'JS' },
      ),
    ),
    ['--max-parallel', '1'],
  );
  for (const name of ['LOOK1', 'LOOK2', 'LOOK3']) expect(value[name]).toEqual([false, false, null, [], 2]);
  expect(value).toMatchObject({
    PARENT: 'shut',
    JSLOOK: ['undefined', null, null, 'undefined', 1],
    OWNLOOK: [null, [], 1],
    REALM: [true, true, true],
    EACH: Array(3).fill([1, 4]),
  });
});

test('a shared context gets no object of the process around it, even through a stack trace', async () => {
  const walk = `Error.prepareStackTrace = (_, frames) => frames;
const seen = new Error().stack.flatMap((frame) => [frame.getThis(), frame.getFunction()]).filter(Boolean);
return [seen.length > 0, seen.filter((part) => !(part instanceof Object)).length]`;
  expect((await run(new Rig(), root(js('WALK', walk)))).value.WALK).toEqual([true, 0]);
});

test('Python nodes of one grant share a warm interpreter', async () => {
  const chain = Array.from({ length: 5 }, (_, n) =>
    act(`N${n}`, `import os\nreturn ${n ? `$0xN${n - 1}` : '[]'} + [os.getpid()]`),
  );
  const { value } = await run(new Rig(), root(...chain));
  // In a sandbox of its own, each would have the same id.
  expect(new Set(value.N4).size).toBe(5);
});

test("maps that share an interpreter each run their own code, and no node can reach another's", async () => {
  const look = `import glob, os
links = [os.readlink(path) for path in glob.glob("/proc/self/fd/*") if os.path.exists(path)]
return [link for link in links if "compiled" in link]`;
  const source = root(
    act('LIST', 'return [2, 1, 0]'),
    map('LONG', '$0xLIST', `return len("${'x'.repeat(500)}") + $0xX`),
    map('SHORT', '$0xLONG', 'return -$0xX'),
    map('LOOK', '$0xSHORT', look),
    act('AFTER', `${look} + $0xLOOK[0]`),
    map('FAILS', '$0xLIST', 'number = $0xX\nreturn 1 / number'),
  );
  const { value, node } = await run(new Rig(), source, ['--max-parallel', '1']);
  expect(value).toMatchObject({ LONG: [502, 501, 500], SHORT: [-502, -501, -500], LOOK: [[], [], []], AFTER: [] });
  expect(node.FAILS.at.line).toBe(lineOf(source, '1 / number'));
});
