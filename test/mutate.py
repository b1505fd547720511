"""Breaks the conditions of the compiler one at a time, and lists those that no test notices.

A mutant lets through what its condition held back: a part of an `and` is always true, a part of an
`or` is always false, an early exit is never taken, and any other `if` always is. The tests run once
to learn in which of them each mutant would make a difference. Each mutant then meets those, the
quickest first. General mutation tools start the whole suite again for each mutant, which for a
compiler takes days.
"""

import argparse
import ast
import builtins
import gc
import json
import os
import signal
import sys
import time
from collections import Counter, defaultdict
from importlib.machinery import SourceFileLoader
from multiprocessing import get_context
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LOWERING = ROOT / "lowering" / "hlox_lowering"
FOLDERS = [LOWERING / "graph", LOWERING / "buffers", LOWERING / "schedules" / "planning"]
TESTS = ["test/lowering", "test/fuzz", "test/python/runtime", "test/python/calls"]
#: A test that takes so many times as long as before, and some seconds more, has hung.
SLOWDOWN, GRACE_SECONDS = 3, 2
#: The share of its time that a test of guards is charged.
GUARD_DISCOUNT = 0.25


class Conditions(ast.NodeTransformer):
    """Wraps each condition in a call of `_mutable(name, forced, value)`."""

    def __init__(self, path):
        self.file, self.lines, self.function = os.path.relpath(path, ROOT), {}, ""

    def visit_FunctionDef(self, node):
        outer, self.function = self.function, node.name
        self.generic_visit(node)
        self.function = outer
        return node

    def visit_If(self, node):
        exits = isinstance(node.body[-1], ast.Return | ast.Continue | ast.Break | ast.Raise)
        if not isinstance(node.body[-1], ast.Raise):  # Tests of errors check no value.
            gives_up = exits and not isinstance(getattr(node.body[-1], "value", None), ast.Call)
            node.test = self.wrapped(node.test, forced=not gives_up)
        return self.generic_visit(node)

    def visit_IfExp(self, node):
        gives_up = isinstance(node.body, ast.Constant) and node.body.value is None
        node.test = self.wrapped(node.test, forced=not gives_up)
        return self.generic_visit(node)

    def visit_comprehension(self, node):
        node.ifs = [self.wrapped(test, forced=True) for test in node.ifs]
        return self.generic_visit(node)

    def visit_BoolOp(self, node):
        node.values = [self.wrapped(x, isinstance(node.op, ast.And)) for x in node.values]
        return self.generic_visit(node)

    def visit_Assert(self, node):
        return node

    def wrapped(self, test, forced):
        is_default = isinstance(test, ast.Constant) or ast.unparse(test) in ("()", "{}", "[]")
        if isinstance(test, ast.BoolOp) or is_default or not self.function:
            return test
        name = f"{self.file} {self.function}: always {forced}: {ast.unparse(test)}"
        while name in self.lines:
            name += "'"
        self.lines[name] = test.lineno
        arguments = [ast.Constant(name), ast.Constant(forced), test]
        return ast.copy_location(ast.Call(ast.Name("_mutable", ast.Load()), arguments, []), test)


class Mutation:
    """A plugin that takes the place of pytest's loop over the tests."""

    def __init__(self, files, options):
        self.options, self.lines, self.code = options, {}, {}
        self.active, self.differing = None, set()
        for path in files:
            conditions = Conditions(path)
            tree = ast.fix_missing_locations(conditions.visit(ast.parse(path.read_bytes())))
            self.code[str(path)] = compile(tree, path, "exec")
            self.lines |= conditions.lines

    def install(self):
        read = SourceFileLoader.get_code
        SourceFileLoader.get_code = lambda it, name: self.code.get(it.path) or read(it, name)
        builtins._mutable = self.condition

    def condition(self, name, forced, value):
        if getattr(value, "size", 1) != 1 and hasattr(value, "dtype"):
            return value  # The last part of an `or` may be an array, which has no truth.
        if bool(value) is forced:
            return value
        self.differing.add(name)
        return forced if name == self.active else value

    def passes(self, item, seconds):
        from _pytest.runner import runtestprotocol

        signal.setitimer(signal.ITIMER_PROF, seconds)  # It ends the process, even in a kernel.
        item._initrequest()
        reports = runtestprotocol(item, log=False, nextitem=item.session)
        signal.setitimer(signal.ITIMER_PROF, 0)
        return not any(report.failed for report in reports)

    def pytest_runtest_call(self):
        os.environ["HLOX_CACHE_DIR"] = "off"  # Code from the cache would hide the mutant.

    def survey(self, item):
        self.differing, start = set(), time.process_time()
        forget()
        is_sound = self.passes(item, 0)
        return time.process_time() - start, list(self.differing) if is_sound else []

    def survives(self, job):
        self.active, tests = job
        forget()
        return all(self.passes(item, SLOWDOWN * cost + GRACE_SECONDS) for cost, item in tests)

    def pytest_runtestloop(self, session):
        tests = defaultdict(list)
        surveys = in_a_worker(self.survey, session.items, if_it_dies=(0, []))
        for item, (cost, names) in zip(session.items, surveys, strict=True):
            for name in names:
                tests[name].append((cost, item))
        record = self.options.record
        verdicts = json.loads(record.read_text()) if self.options.resume else {}
        names = [name for name in self.lines if verdicts.get(name) != "caught"]
        if self.options.only:
            names = [x for x in self.options.only.read_text().splitlines() if x in names]
        jobs = [(name, within(self.options.seconds, tests[name])) for name in names]
        record.parent.mkdir(exist_ok=True)
        for (name, met), lives in zip(jobs, in_a_worker(self.survives, jobs, False), strict=True):
            before = verdicts.get(name, "never reached")
            verdicts[name] = "caught" if not lives else "survived" if met else before
            record.write_text(json.dumps(verdicts, indent=0))
            if lives:
                file, what = name.split(" ", 1)
                print(f"{file}:{self.lines[name]}: {verdicts[name]}: {what}", flush=True)
        counts = Counter(verdicts.get(name, "not tried") for name in self.lines)
        print(f"{len(self.lines)} mutants:", ", ".join(f"{n} {x}" for x, n in counts.items()))
        return True


def within(seconds, tests):
    """As many of the quickest tests as fit the time. Those of guards are aimed, and go first."""
    chosen, spent = [], 0
    for cost, item in sorted(tests, key=lambda test: ("guard" not in test[1].nodeid, test[0])):
        if spent < seconds:
            chosen.append((cost, item))
            spent += cost * (GUARD_DISCOUNT if "guard" in item.nodeid else 1)
    return chosen


def forget():
    """A remembered result would hide a mutant, or outlive it."""
    for name, module in list(sys.modules.items()):
        if name.startswith(("hlox_lowering.graph", "hlox_lowering.schedules")):
            for value in vars(module).values():
                getattr(value, "cache_clear", lambda: None)()


def in_a_worker(function, jobs, if_it_dies):
    """The result of each job. A mutant may crash its worker, and then a new one goes on."""

    def work(first, pipe):
        for job in jobs[first:]:
            pipe.send(function(job))
        os._exit(0)

    done, context = 0, get_context("fork")
    gc.freeze()
    while done < len(jobs):
        results, pipe = context.Pipe(duplex=False)
        worker = context.Process(target=work, args=(done, pipe))
        worker.start()
        pipe.close()
        try:
            while done < len(jobs):
                yield results.recv()
                done += 1
        except EOFError:
            yield if_it_dies
            done += 1
        finally:
            worker.kill()
            worker.join()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", type=Path, default=FOLDERS, help="files or folders")
    parser.add_argument("--tests", nargs="+", default=TESTS)
    parser.add_argument("--seconds", type=float, default=0.5, help="of tests for each mutant")
    parser.add_argument("--record", type=Path, default=ROOT / "build" / "mutants.json")
    parser.add_argument("--resume", action="store_true", help="skip the mutants already caught")
    parser.add_argument("--only", type=Path, help="a file of mutants, named as in the record")
    options = parser.parse_args()
    files = [x.resolve() for s in options.sources for x in (s.rglob("*.py") if s.is_dir() else [s])]
    mutation = Mutation(sorted(files), options)
    mutation.install()
    quiet = ["-q", "--tb=no", "-p", "no:cacheprovider", "-p", "no:faulthandler", "--capture=sys"]
    return pytest.main([*quiet, *options.tests], plugins=[mutation])


if __name__ == "__main__":
    sys.exit(main())
