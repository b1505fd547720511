"""Splits a program's LLVM IR between threads, for LLVM generates the code of a module on one.

A kernel stays with the functions and globals that it uses, so only calls of kernels cross objects.
"""

import re
from concurrent.futures import ThreadPoolExecutor

from hlox_dialect.isolation import isolated
from hlox_lowering.native import llvm
from hlox_lowering.target import Target

#: Less IR than this takes about as long to compile as LLVM takes to set itself up for it.
_SMALLEST_PART_BYTES = 24_000

_SYMBOL = re.compile(r'@(?:[\w.$-]++|"[^"]*+")')
_DEFINITION = re.compile(
    r"^(?:define .*+\n(?:[^}].*+\n|\n)*+}|@\S++ = (?!external ).*+)\n", re.MULTILINE
)
_LOCAL_FUNCTION = "define internal "
_CALLERS = ("@hlox_main", "@program")


def object_files(llvm_ir: str, target: Target, threads: int) -> tuple[bytes, ...]:
    """Objects that make the program when they are loaded together."""
    first, *others = parts = partition(llvm_ir, threads)
    with ThreadPoolExecutor(len(parts), "hlox-llvm") as pool:
        try:
            futures = [pool.submit(isolated(llvm.object_code), part, target) for part in others]
        except RuntimeError:  # Python is shutting down, or the process may start no more threads.
            first, futures = llvm_ir, []
        return llvm.object_code(first, target), *(future.result() for future in futures)


def partition(llvm_ir: str, most: int) -> list[str]:
    """Up to `most` modules of about equal size. The first has the entry point."""
    count = min(most, len(llvm_ir) // _SMALLEST_PART_BYTES)
    if count < 2:
        return [llvm_ir]
    texts = {_symbols(text)[0]: text for text in _DEFINITION.findall(llvm_ir)}
    uses = {name: texts.keys() & _symbols(text) for name, text in texts.items()}
    entry, *kernels = _clusters(texts, uses)

    work = {name: _work(text) for name, text in texts.items()}

    def size(names: list[str]) -> int:
        return sum(map(work.__getitem__, names))

    parts = [entry, *([] for _ in range(count - 1))]
    for cluster in sorted(kernels, key=size, reverse=True):
        min(parts, key=size).extend(cluster)
    moved = {name for part in parts[1:] for name in part}
    linked = moved & {used for name in _CALLERS for used in uses.get(name, ())}
    declarations = [_declaration(texts[name]) for name in sorted(linked)]
    for name in linked:
        texts[name] = f"define {texts[name].removeprefix(_LOCAL_FUNCTION)}"
    common = _DEFINITION.sub("", llvm_ir)
    return [
        "".join([common, *(declarations if part is entry else ()), *map(texts.__getitem__, part)])
        for part in parts
        if part
    ]


def _work(definition: str) -> int:
    """Its instructions, less those on memref descriptors, which the first clean-up removes."""
    return definition.count("\n") - definition.count("value {")


def _symbols(text: str) -> list[str]:
    return _SYMBOL.findall(text)


def _declaration(function: str) -> str:
    head = function.partition(" {\n")[0]
    return f"declare {head.removeprefix(_LOCAL_FUNCTION)}\n"


def _clusters(texts: dict[str, str], uses: dict[str, set[str]]) -> list[list[str]]:
    """The definitions that must stay together. The first cluster is that of the entry point."""
    ties: dict[str, set[str]] = {name: set() for name in texts}
    for name, used in uses.items():
        for other in used:
            is_kernel_call = name in _CALLERS and texts[other].startswith(_LOCAL_FUNCTION)
            if not is_kernel_call or other in _CALLERS:
                ties[name].add(other)
                ties[other].add(name)
    clusters, seen = [], set()
    for start in sorted(texts, key=lambda name: name != _CALLERS[0]):
        if start not in seen:
            seen.add(start)
            clusters.append(cluster := [start])
            for name in cluster:
                cluster += sorted(ties[name] - seen)
                seen |= ties[name]
    return clusters
