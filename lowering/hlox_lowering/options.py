"""What a compilation is asked for."""

from dataclasses import dataclass

from hlox_lowering.target import Target


@dataclass(frozen=True)
class Options:
    target: Target
    threads: int = 1
    #: False gives plain loops: one scalar loop nest per op, on one thread, to compare against.
    tuned: bool = True
    #: Time each kernel, in counters at the start of the workspace.
    profile: bool = False
    #: Whether the callers of `hlox_main` have the CPU treat denormals as zero.
    flush_denormals: bool = False
    #: Whether `a * b + c` may round once.
    contract: bool = False
    #: Pairs of a result and an argument of one type and size, counted in the native ABI. The result
    #: is left in the argument's buffer, which must overlap no other, and its own is never touched.
    aliases: tuple[tuple[int, int], ...] = ()
    #: False leaves constants in the layout that they were given, for several programs to share.
    rearranges_constants: bool = True
    #: Whether an external constant's symbol holds its address, and not the constant itself.
    finds_constants_at_run_time: bool = False
    #: How many versions by size a region may get. Compile time and code size grow with them.
    most_versions: int = 48
