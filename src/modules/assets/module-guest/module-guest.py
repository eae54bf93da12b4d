"""Serves a Python module's functions as JSON lines. It runs inside the sandbox, and nothing here is trusted."""

import datetime
import importlib.machinery
import importlib.util
import json
import os
import random
import sys
import time
import types

settings = json.loads(sys.argv[1])
entry, operations, impure = settings["entry"], settings["operations"], settings["impure"]


def fix_clock(now):
    time.time = lambda: float(now)
    time.time_ns = lambda: now * 10**9
    time.monotonic = time.perf_counter = time.process_time = lambda: 0.0
    time.monotonic_ns = time.perf_counter_ns = time.process_time_ns = lambda: 0
    gmtime, strftime, ctime, real = time.gmtime, time.strftime, time.ctime, datetime.datetime
    time.gmtime = time.localtime = lambda seconds=None: gmtime(now if seconds is None else seconds)
    time.ctime = lambda seconds=None: ctime(now if seconds is None else seconds)
    time.strftime = lambda form, at=None: strftime(form, at or gmtime(now))

    class LikeReal(type):
        def __instancecheck__(cls, value):
            return isinstance(value, real)

    class Fixed(real, metaclass=LikeReal):
        @classmethod
        def now(cls, tz=None):
            return cls.fromtimestamp(now, tz)

        @classmethod
        def utcnow(cls):
            return cls.fromtimestamp(now)

    datetime.datetime = Fixed


def fix_random():
    source, seed = random.Random(), random.Random.seed
    os.urandom = random._urandom = lambda size: bytes(source.getrandbits(8) for _ in range(size))
    random.Random.seed = lambda self, a=None, version=2: seed(self, 1 if a is None else a, version)
    random.seed = random._inst.seed

    def rewind():
        source.seed(1)
        random.seed(1)

    rewind()
    return rewind


def load():
    """The module, or None where the entry is a program of its own that speaks the protocol."""
    loader = importlib.machinery.SourceFileLoader(os.path.splitext(os.path.basename(entry))[0], entry)
    module = importlib.util.module_from_spec(importlib.util.spec_from_loader(loader.name, loader))
    sys.modules[loader.name] = module
    try:
        loader.exec_module(module)
    except SystemExit:
        return None
    return module if any(callable(getattr(module, op, None)) for op in operations) else None


def perform(module, op, value):
    exported = [name for name in operations if callable(getattr(module, name, None))]
    if op == "__describe":
        return {"module": settings["name"], "operations": exported}
    if op not in exported:
        error = LookupError(f"There is no operation {op}.")
        error.code = "ENOOP"
        raise error
    # The same input gives the same output, whatever was called before.
    rewind()
    result = getattr(module, op)(value)
    if isinstance(result, types.CoroutineType):
        import asyncio

        return asyncio.run(result)
    return result


def reply(module, request):
    try:
        return json.dumps({"id": request["id"], "out": perform(module, request["op"], request["in"])}, allow_nan=False)
    except Exception as error:
        code = getattr(error, "code", None)
        known = isinstance(code, str)
        message = str(error) if known else f"{type(error).__name__}: {error}"
        return json.dumps({"id": request["id"], "error": {"code": code if known else "EUNCAUGHT", "message": message}})


if "clock" not in impure:
    fix_clock(settings["now"] // 1000)
rewind = (lambda: None) if "random" in impure else fix_random()
sys.path[0] = os.path.dirname(entry)
sys.argv = [entry]

# The module can neither read a request nor print something that is taken for an answer.
requests, answers = os.dup(0), os.dup(1)
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)
loaded = load()
if loaded is None:
    import runpy

    os.dup2(requests, 0)
    os.dup2(answers, 1)
    runpy.run_path(entry, run_name="__main__")
else:
    with open(answers, "w", encoding="utf-8") as out:
        for line in open(requests, encoding="utf-8"):
            print(reply(loaded, json.loads(line)), file=out, flush=True)
