"""Stands in for `python -m unittest`, and writes one JSON line for each test."""

import json
import os
import sys
import unittest


def tests_in(suite):
    for each in suite:
        yield from tests_in(each) if isinstance(each, unittest.TestSuite) else [each]


def place_of(test):
    """Empty for a failure outside every test, such as a file that does not load."""
    kind = type(test)
    if not isinstance(test, unittest.TestCase) or kind.__module__ == "unittest.loader":
        return {}
    method = test._testMethodName
    # An inherited test is named after the class that defines it too, which is how its source reads.
    owner = next((each for each in kind.__mro__ if method in vars(each)), kind)
    titles = [*dict.fromkeys([kind.__name__, owner.__name__]), method]
    return {"file": getattr(sys.modules.get(kind.__module__), "__file__", None) or "", "name": " > ".join(titles)}


class Result(unittest.TextTestResult):
    passed = set()

    def addSuccess(self, test):
        super().addSuccess(test)
        self.passed.add(id(test))


class Runner(unittest.TextTestRunner):
    resultclass = Result

    def run(self, suite):
        tests = list(tests_in(suite))
        result = super().run(suite)
        entries = {
            id(test): {**place_of(test), "status": "passed" if id(test) in result.passed else "skipped"} for test in tests
        }
        surprises = [(test, "It was expected to fail.") for test in result.unexpectedSuccesses]
        for failed, message in result.errors + result.failures + surprises:
            test = failed.test_case if isinstance(failed, unittest.case._SubTest) else failed
            entries[id(test)] = {**place_of(test), "status": "failed", "message": message}
        with open(f"/assay/out/{os.getpid()}.jsonl", "w", encoding="utf-8") as report:
            report.writelines(json.dumps(entry) + "\n" for entry in entries.values())
        return result


sys.path[0] = os.getcwd()
unittest.main(module=None, testRunner=Runner)
