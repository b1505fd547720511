"""Arguments and results as .npy, .npz and .pb files."""

import io
import os
import re
import secrets
import shutil
import tokenize
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from hlox._computation import Computation
from hlox._literal.arrays import Array
from hlox._literal.literal import Literal
from hlox._runtime.values import flat_arguments
from hlox_dialect.errors import Error, InvalidArgument
from hlox_dialect.reference import Value
from hlox_dialect.shape import Dims, Shape

#: NumPy reads headers with Python's own parser, and archives with zipfile.
_DAMAGE = (
    ValueError, EOFError, OSError, OverflowError, MemoryError, RuntimeError, TypeError, SyntaxError,
    tokenize.TokenError, zipfile.BadZipFile, zlib.error,
)  # fmt: skip


def read_file(path: str) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise InvalidArgument(f"cannot read {path}: {error.strerror}") from None


def write_file(path: str | Path, data: bytes) -> None:
    """Replaces a regular file whole or not at all. Devices and pipes are simply written to."""
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            Path(path).write_bytes(data)
            return
        target = Path(os.path.realpath(path))
        draft = target.parent / f".hlox-{secrets.token_hex(8)}"
        try:
            draft.write_bytes(data)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InvalidArgument(f"cannot write {path}: {error.strerror}") from None


def arrays_in(value: Value) -> Iterator[Array]:
    """Depth first, without the tokens."""
    if isinstance(value, tuple):
        for element in value:
            yield from arrays_in(element)
    elif value is not None:
        yield value


def read_arguments(paths: Sequence[str], computation: Computation) -> list[Value]:
    """Deals the files' arrays out to the parameters, in order, and checks them."""
    names = [parameter.name for parameter in computation._function.parameters]
    arrays = [array for path in paths for array in _read_arrays(path, names)]
    shapes = computation.parameter_shapes
    needed = sum(leaf.is_array for shape in shapes for leaf in shape.leaves())
    if len(arrays) != needed:
        raise InvalidArgument(
            f"the computation takes {needed} arrays, as ({', '.join(map(str, shapes))}), "
            f"but the inputs hold {len(arrays)}"
        )
    remaining = iter(arrays)
    arguments = [_take(shape, remaining) for shape in shapes]
    flat_arguments(arguments, shapes)
    return arguments


def read_sizes(paths: Sequence[str]) -> list[Dims]:
    return [array.shape for path in paths for array in _read_arrays(path, [])]


def _read_arrays(path: str, parameter_names: list[str]) -> list[Array]:
    data = read_file(path)
    try:
        if path.lower().endswith(".pb"):
            return list(arrays_in(Literal.from_bytes(data).to_numpy()))
        if not data.startswith((b"\x93NUMPY", b"PK")):
            raise InvalidArgument("it is not a .npy, .npz or .pb file")
        loaded = np.load(io.BytesIO(data), allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return [loaded]
        members = [loaded[key] for key in _in_order(loaded.files, parameter_names)]
        if not all(isinstance(member, np.ndarray) for member in members):
            raise InvalidArgument("it holds files other than arrays")
        return members
    except (Error, *_DAMAGE) as error:
        is_pickled = "allow_pickle" in str(error)
        cause = "it holds pickled objects, which are never loaded" if is_pickled else error
        raise InvalidArgument(f"cannot read {path}: {cause}") from None


def _in_order(keys: list[str], parameter_names: list[str]) -> list[str]:
    """By name if the keys name the parameters, with or without XLA's `.1`; else as stored."""
    for names in (parameter_names, [re.sub(r"\.\d+$", "", name) for name in parameter_names]):
        if sorted(names) == sorted(keys):
            return names
    if all(re.fullmatch(r"arr_\d+", key) for key in keys):
        return sorted(keys, key=lambda key: (len(key), key))
    return keys


def _take(shape: Shape, arrays: Iterator[Array]) -> Value:
    if shape.is_tuple:
        return tuple(_take(element, arrays) for element in shape.elements)
    if shape.is_token:
        return None
    array, dtype = next(arrays), shape.element_type.dtype
    if array.dtype == _stored(dtype):
        return array.view(dtype)
    return array.astype(array.dtype.newbyteorder("="), copy=False)


def _stored(dtype: np.dtype[np.generic]) -> np.dtype[np.generic]:
    """NumPy's files cannot name types such as bf16, so they hold them as plain bytes."""
    return dtype if dtype.type.__module__ == "numpy" else np.dtype(f"V{dtype.itemsize}")


def check_output(path: str, shape: Shape) -> None:
    """Refuses a file name that cannot hold a value of this shape."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".npy", ".npz", ".pb"):
        raise InvalidArgument(f"the output {path} must end in .npy, .npz or .pb")
    if suffix == ".npy" and sum(leaf.is_array for leaf in shape.leaves()) != 1:
        raise InvalidArgument(f"{path} holds one array, but the result is {shape}; use .npz or .pb")


def write_result(path: str, result: Literal) -> None:
    if path.lower().endswith(".pb"):
        write_file(path, result.to_bytes())
    else:
        write_arrays(path, result.to_numpy())


def write_arrays(path: str | Path, value: Value) -> None:
    """Writes a .npy, or a .npz whose arr_0, arr_1, ... are the value's arrays, depth first."""
    arrays = [array.view(_stored(array.dtype)) for array in arrays_in(value)]
    file = io.BytesIO()
    if str(path).lower().endswith(".npy"):
        np.save(file, arrays[0])
    else:
        np.savez(file, *arrays)
    write_file(path, file.getvalue())
