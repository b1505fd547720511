"""Runs jaxlib on users' files in a child process, since bad input can make it abort."""

import atexit
import importlib
import importlib.util
import os
import pickle
import subprocess
import sys
import threading
from typing import Literal

from hlox._computation import Computation
from hlox_dialect.errors import Error, InvalidArgument, Location, ResourceExhausted, Unimplemented

#: The modules whose `read_file` the child runs.
Reader = Literal["stablehlo.files", "hlo.proto"]


def require_jax(purpose: str, location: Location | None = None) -> None:
    if importlib.util.find_spec("jaxlib") is None:
        message = f"{purpose} needs JAX, which the extra hlox[jax] brings; or run: pip install jax"
        raise Unimplemented(message, location)


class _Worker:
    """One child serves every file, as importing jaxlib costs far more than reading one."""

    def __init__(self) -> None:
        self.forget()
        atexit.register(self.stop)
        os.register_at_fork(after_in_child=self.forget)

    def forget(self) -> None:
        self.lock = threading.Lock()
        self.child: subprocess.Popen[bytes] | None = None

    def stop(self) -> None:
        if child := self.child:
            self.child = None
            child.kill()
            child.communicate()

    def ask(self, *request: object) -> Computation | Error | None:
        """The child's answer, or None if it died."""
        with self.lock:
            if self.child is None or self.child.poll() is not None:
                self.child = subprocess.Popen(
                    [sys.executable, "-P", "-m", __name__],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
                )
            assert self.child.stdin and self.child.stdout
            answer = None
            try:
                pickle.dump(request, self.child.stdin)
                self.child.stdin.flush()
                answer = pickle.load(self.child.stdout)
            except (EOFError, OSError, pickle.UnpicklingError):
                pass
            finally:
                if answer is None:
                    self.stop()
            return answer


_WORKER = _Worker()


def load_through_jaxlib(
    reader: Reader, source: str | bytes, filename: str, **options: object
) -> Computation:
    origin = Location(filename, 1, 1)
    kind = "StableHLO" if reader == "stablehlo.files" else "an HloModuleProto"
    require_jax(f"reading {kind}", origin)
    answer = _WORKER.ask(reader, source, filename, options)
    if answer is None:
        raise InvalidArgument(f"jaxlib crashed while reading this file as {kind}", origin)
    if isinstance(answer, Error):
        raise answer
    return answer


def _answer(
    reader: Reader, source: str | bytes, filename: str, options: dict[str, object]
) -> Computation | Error:
    origin = Location(filename, 1, 1)
    try:
        module = importlib.import_module(f"hlox._importers.{reader}")
        return module.read_file(source, filename, **options)
    except Error as error:
        return error
    except MemoryError:
        return ResourceExhausted("jaxlib ran out of memory while reading this file", origin)
    except Exception as error:
        return InvalidArgument(f"jaxlib failed while reading this file: {error!r:.400}", origin)


def _serve() -> None:
    # Whatever jaxlib prints must not mix with the answers.
    with os.fdopen(os.dup(1), "wb") as answers:
        os.dup2(2, 1)
        while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
            pickle.dump(_answer(*pickle.load(sys.stdin.buffer)), answers, pickle.HIGHEST_PROTOCOL)
            answers.flush()


if __name__ == "__main__":
    _serve()
