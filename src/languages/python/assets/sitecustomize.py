"""Loaded by each Python of a check. It has unittest's runner, which Django's uses too, write one JSON line for each test."""

import importlib.machinery
import importlib.util
import json
import os
import sys
import unittest

HERE = os.path.dirname(__file__)


def tests_in(suite):
    if isinstance(suite, unittest.TestSuite):
        # Django keeps them apart when it runs them in parallel.
        for each in getattr(suite, "subsuites", suite):
            yield from tests_in(each)
    else:
        yield suite


def place_of(test):
    """It has no name for a failure outside every test, such as a file that does not load."""
    kind = type(test)
    if not isinstance(test, unittest.TestCase):
        return {}
    method = test._testMethodName
    if kind.__module__ == "unittest.loader":
        return {"file": method.replace(".", "/") + ".py"}
    if kind.__module__ == "doctest":
        return {"file": test._dt_test.filename or "", "name": test.id()}
    # An inherited test is named after the class that defines it too, which is how its source reads.
    owner = next((each for each in kind.__mro__ if method in vars(each)), kind)
    titles = [*dict.fromkeys([kind.__name__, owner.__name__]), method]
    return {"file": getattr(sys.modules.get(kind.__module__), "__file__", None) or "", "name": " > ".join(titles)}


def run_and_report(runner, suite):
    # Tests may start Python, or a runner, themselves. Those must behave as they do anywhere else.
    unittest.TextTestRunner.run = run
    paths = os.environ.get("PYTHONPATH", "")
    os.environ["PYTHONPATH"] = os.pathsep.join(each for each in paths.split(os.pathsep) if each != HERE)
    tests, passed = list(tests_in(suite)), set()

    class Result(runner.resultclass):
        def addSuccess(self, test):
            super().addSuccess(test)
            passed.add(id(test))

    runner.resultclass = Result
    # Else one old failure would hide every test after it.
    runner.failfast = False
    try:
        result = run(runner, suite)
    finally:
        unittest.TextTestRunner.run = run_and_report
        os.environ["PYTHONPATH"] = paths
    entries = {id(test): {**place_of(test), "status": "passed" if id(test) in passed else "skipped"} for test in tests}
    surprises = [(test, "It was expected to fail.") for test in result.unexpectedSuccesses]
    for failed, message, *_ in result.errors + result.failures + surprises:
        test = getattr(failed, "test_case", failed)
        entries[id(test)] = {**place_of(test), "status": "failed", "message": message}
    with open(f"/assay/out/{os.getpid()}.jsonl", "a", encoding="utf-8") as report:
        report.writelines(json.dumps(entry) + "\n" for entry in entries.values())
    return result


run = unittest.TextTestRunner.run
unittest.TextTestRunner.run = run_and_report

# This file stands in the way of the system's own.
others = importlib.machinery.PathFinder.find_spec(__name__, [each for each in sys.path if each != HERE])
if others:
    others.loader.exec_module(importlib.util.module_from_spec(others))
