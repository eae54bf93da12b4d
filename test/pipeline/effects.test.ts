import { expect, test } from 'vitest';
import { analyse } from '../../src/pipeline/effects/analyse.ts';
import { EFFECTS } from '../../src/pipeline/effects/effects.ts';

const analysisOf = (language, text) => analyse({ language, text, at: 0 });

// The bodies that need each level, from L0 up.
const NEEDS = {
  PYTHON: [
    [
      '# open("x")\nreturn "import subprocess; os.system(1)"',
      'import os, urllib.parse\nreturn os.path.join($0xA, "b").replace("a", "b")',
      'open("/tmp/x", "w")',
      'from io import open\nreturn dict(open=1, close=row.open)',
      'import io, pandas as pd\npd.read_csv(io.StringIO($0xA)).to_csv(index=False)',
      'import sqlite3\nsqlite3.connect(":memory:")',
      'requests = {}\nrequests.get("a")\nrows.remove(1)',
    ],
    [
      'open($0xA)',
      'return [file.read() for file in map(open, $0xA)]',
      'import pandas as pd\npd.concat(map(pd.read_csv, $0xA))',
      'import pandas as pd\npd.ExcelFile("a.xlsx").parse()',
      'import numpy\nnumpy.memmap("a")',
      'import requests',
      'from urllib.request import urlopen\nurlopen(u, timeout=1)',
      'import os as o\no.listdir()',
      'from pathlib import Path\nPath("a").read_text()',
    ],
    [
      'open("a", "a")',
      'open("a", mode=m)',
      'from os import remove as r\nr("a")',
      'from pathlib import Path\nPath("a").open("w")',
      'import pandas\npandas.DataFrame().to_csv("a.csv")',
    ],
    [
      'import socket',
      'import requests as r\nr.post(u)',
      'import httpx\nwith httpx.Client() as c:\n    c.put(u)',
      'import urllib.request\nurllib.request.urlopen(u, b"x")',
      'from urllib import request\nrequest.Request(u, method="DELETE")',
    ],
    [
      'import subprocess',
      'import os\nrun = os.system',
      '__import__("os").system("x")',
      'import os\ngetattr(os, "popen")("x")',
      'f"{__import__(\'subprocess\')}"',
    ],
  ],
  JS: [
    ['// require("fs")\nreturn "fetch(u)"', 'return $0xA.fetch(1) + require("path").sep', 'return /exec/.exec("a")'],
    [
      'require("node:fs")',
      'const { readFile } = await import("fs/promises")',
      'await fetch(u, { method: "GET" })',
      'globalThis.fetch(u)',
    ],
    [
      'require("fs").writeFileSync(p, "")',
      'const { rm: gone } = require("fs").promises; gone(p)',
      'const fs = require("fs"); fs["mkdirSync"](p)',
    ],
    [
      'fetch(u, { method: "POST" })',
      'fetch(u, { body })',
      'require("net")',
      'const h = require("https"); h.request(u, { method: m })',
    ],
    ['require("child_process")', 'await import("node:child_process")'],
  ],
  SHELL: [
    [
      'echo "rm -rf" | tr a b | sort -k 2 | head -n 1 >&2',
      'f() { echo $0xA; }; f > /dev/null',
      'jq -r --arg a b .x <<< "$0xA"',
      'echo x > /tmp/a; cat /tmp/a',
    ],
    ['cat a.txt', 'grep -c x "$0xA"', 'wc -l < a', 'curl -fsS -X GET "$0xA"', 'wget -qO- "$0xA"', 'ls'],
    ['echo x >> a', 'sed -i s/a/b/ a', 'x=$(rm a)', 'curl -o a "$0xA"'],
    ['curl -d x "$0xA"', 'curl -X PUT "$0xA"', 'echo > /dev/tcp/example.invalid/80'],
    ['python3 a.py', '$0xA', 'find . -exec a {} +', 'echo "$(npm test)"'],
  ],
};

test.each(Object.keys(NEEDS))('the level that %s code needs', async (language) => {
  for (const [level, bodies] of NEEDS[language].entries()) {
    for (const body of bodies) {
      const { effects, syntaxError } = await analysisOf(language, body);
      expect
        .soft([body, Math.max(0, ...effects.map(({ kind }) => EFFECTS[kind].level)), syntaxError])
        .toEqual([body, level, undefined]);
    }
  }
});

test.each([
  [
    'PYTHON',
    true,
    [
      'import time',
      'import uuid',
      'import numpy as np\nnp.random.rand()',
      'import unheard_of',
      'eval($0xA)',
      'import datetime\ndatetime.date.today()',
    ],
  ],
  ['PYTHON', false, ['import re, math\nreturn re.compile("a")', 'from datetime import date\nreturn date(2020, 1, 1)']],
  [
    'JS',
    true,
    [
      'Date.now()',
      'new Date()',
      'const { random } = Math',
      'Math[name]()',
      'require("crypto").randomUUID()',
      'require(name)',
    ],
  ],
  ['JS', false, ['Math.max(1, 2)', 'require("crypto").createHash("sha256")']],
  ['SHELL', true, ['date', 'echo $RANDOM']],
  ['SHELL', false, ['echo "$0xA" | sort']],
])('%s that may give another result each time: %s', async (language, expected, bodies) => {
  for (const body of bodies) {
    const { volatile, imports } = await analysisOf(language, body);
    expect.soft([body, volatile || imports.length > 0]).toEqual([body, expected]);
  }
});

test('a run and a check see the same in a body that needs no parsing', async () => {
  for (const [language, text] of [
    ['PYTHON', 'return row.exists'],
    ['JS', 'return [Date.now(), $0xA.rm()]'],
  ]) {
    expect(await analyse({ language, text, at: 0 }, { proofread: false })).toEqual(await analysisOf(language, text));
  }
});

test('only JavaScript that needs nothing of Node may share a process', async () => {
  const needsNode = async (body) => (await analysisOf('JS', body)).needsNode;
  for (const body of ['require', 'import("a")', 'process.env', 'Buffer.from("")', 'return { fetch }', 'eval("1")']) {
    expect([body, await needsNode(body)]).toEqual([body, true]);
  }
  expect(await needsNode('console.log("process", $0xA.require, JSON.parse("1")) // import()')).toBe(false);
});

test('the hosts that code names are those in its strings', async () => {
  const body =
    'import requests # https://comment.invalid\nget(f"https://user@API.example.invalid:8443/{x}", "bare.invalid")';
  expect((await analysisOf('PYTHON', body)).hosts).toEqual(['api.example.invalid', 'bare.invalid']);
});

test('Python that hands on eval, or loads a table from an address, is known for what it is', async () => {
  expect(await analysisOf('PYTHON', 'return list(map(eval, $0xA))')).toMatchObject({ opaque: true, volatile: true });
  expect(await analysisOf('PYTHON', 'import pandas\npandas.read_csv("https://example.org/a.csv")')).toMatchObject({
    effects: [{ kind: 'get' }],
    hosts: ['example.org'],
  });
});
