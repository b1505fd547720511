"""Opens a .pt2 file without running anything in it.

`torch.export.load` unpickles parts of the file, evaluates its sizes as Python, and writes its names
into code. Here no pickle is opened, and the graph is checked before PyTorch sees it.
"""

import ast
import io
import json
import operator
import re
import zipfile
from typing import Any

import torch
from torch._export.serde import schema, serialize
from torch.export import ExportedProgram

from hlox._importers.torch import rules  # noqa: F401 (it fills the table)
from hlox._importers.torch.table import RULES
from hlox_dialect.errors import Error, InvalidArgument, Unimplemented

#: Text that can be no more than a name, wherever in a program it is written.
_NAME = re.compile(r"[\w.+\- ]*")
#: Higher-order ops that PyTorch removes before the rules see them.
_WRAPPERS = ("wrap_with_set_grad_enabled", "wrap_with_autocast")
_SIZE_FUNCTIONS = """Symbol Integer Float Rational Add Mul Pow Max Min Mod PythonMod FloorDiv
CeilDiv CeilToInt FloorToInt TruncToInt RoundToInt ToFloat TruncToFloat IntTrueDiv FloatTrueDiv
FloatPow PowByNatural Equality Unequality LessThan GreaterThan StrictLessThan StrictGreaterThan And
Or Not Eq Ne Abs CleanDiv Piecewise ExprCondPair Identity"""


def open_archive(data: bytes) -> ExportedProgram:
    try:
        return _opened(zipfile.ZipFile(io.BytesIO(data)))
    except (Error, MemoryError):
        raise
    except Exception as error:  # PyTorch's reader raises all kinds.
        cause = f"{type(error).__name__}: {error}"[:300]
        raise InvalidArgument(f"this .pt2 file is damaged, or too new to read ({cause})") from None


def _opened(archive: zipfile.ZipFile) -> ExportedProgram:
    found = [
        x for name in archive.namelist() if (x := re.fullmatch(r"(.*/)models/(.*)\.json", name))
    ]
    if len(found) != 1:
        raise Unimplemented(
            f"this PyTorch archive holds {len(found)} exported programs, and hlox needs one. Write "
            "it with torch.export.save(torch.export.export(model, inputs), path)"
        )
    root, name = found[0].groups()
    graph = _checked(json.loads(archive.read(found[0][0])))
    weights, constants = (
        _tensors(archive, f"{root}data/{kind}/", f"{name}_{kind}_config.json")
        for kind in ("weights", "constants")
    )
    program = serialize._dict_to_dataclass(schema.ExportedProgram, graph)
    return serialize.ExportedProgramDeserializer().deserialize(program, weights, constants)


def _tensors(archive: zipfile.ZipFile, folder: str, listing: str) -> dict[str, torch.Tensor]:
    entries = _checked(json.loads(archive.read(folder + listing)))
    tensors, files = {}, {}
    for name, entry in serialize._dict_to_dataclass(schema.PayloadConfig, entries).config.items():
        if entry.use_pickle or not (meta := entry.tensor_meta):
            raise Unimplemented(
                f"{name} is pickled, and opening it could run any code. If you trust the file, "
                "pass torch.export.load(path) to hlox.load"
            )
        dtype, sizes = (
            serialize.deserialize_scalar_type(meta.dtype),
            serialize.deserialize_size(meta.sizes),
        )
        if entry.path_name not in files:
            files[entry.path_name] = bytearray(archive.read(folder + entry.path_name))
        if 0 in sizes:
            tensor = torch.empty(sizes, dtype=dtype)
        else:
            tensor = torch.frombuffer(files[entry.path_name], dtype=dtype).as_strided(
                sizes,
                serialize.deserialize_stride(meta.strides),
                serialize.deserialize_storage_offset(meta.storage_offset),
            )
        tensors[name] = torch.nn.Parameter(tensor, meta.requires_grad) if entry.is_param else tensor
    return tensors


def _checked(value: Any, field: str = "") -> Any:
    """The JSON less what we do not need, once all its text is known to be harmless."""
    if field == "metadata":
        return {key: text for key, text in value.items() if key == "stack_trace"}
    if field == "guards_code":
        return []
    if isinstance(value, dict):
        return {_checked(key): _checked(x, key) for key, x in value.items()}
    if isinstance(value, list):
        return [_checked(x, field) for x in value]
    if not isinstance(value, str) or field in ("as_string", "as_strings"):  # Those are quoted.
        return value
    if field in ("in_spec", "out_spec"):
        version, tree = json.loads(value)
        return json.dumps([version, _plain_tree(tree, checks_keys=field == "in_spec")])
    if field in ("target", "as_operator") and not _is_op(value):
        raise Unimplemented(f"the program calls {value[:200]!r}, which is no op that hlox knows")
    is_size = field == "expr_str"
    if not (
        _is_size(ast.parse(value, mode="eval").body)
        if is_size
        else _NAME.fullmatch(value) or _is_size_key(value)
    ):
        raise InvalidArgument(f"{value[:200]!r} is no {'size' if is_size else 'name'}")
    return value


def _is_size_key(text: str) -> bool:
    """A range is listed under its expression, such as `2*s0 + 1`."""
    return bool(re.fullmatch(r"\d+\*s\d+( [+-] \d+)?", text))


def _plain_tree(tree: dict[str, Any], checks_keys: bool) -> dict[str, Any]:
    """With dicts and tuples for all containers, since naming a class would import its module."""
    children = [_plain_tree(child, checks_keys) for child in tree["children_spec"]]
    if tree["type"] is None:
        return {"type": None, "context": None, "children_spec": []}
    is_listed = isinstance(tree["context"], str) and tree["context"].startswith("[")
    keys = json.loads(tree["context"]) if is_listed else None
    if keys is None or len(keys) != len(children) or not all(isinstance(x, str) for x in keys):
        return {"type": "builtins.tuple", "context": "null", "children_spec": children}
    context = json.dumps(_checked(keys) if checks_keys else keys)
    return {"type": "builtins.dict", "context": context, "children_spec": children}


def _is_op(target: str) -> bool:
    if match := re.fullmatch(r"torch\.ops\.higher_order\.(\w+)", target):
        return match[1] in _WRAPPERS or f"higher_order::{match[1]}" in RULES
    if re.fullmatch(r"torch\.ops\.(aten|prims)\.\w+\.\w+", target):
        try:
            op = operator.attrgetter(target.removeprefix("torch."))(torch)
        except AttributeError:
            return False
        # TorchScript's own ops, some of which use files, have no kernel.
        return isinstance(op, torch._ops.OpOverload) and torch._C._dispatch_has_kernel(op.name())
    return target == "_operator.getitem" or (
        target.count(".") == 1 and target.replace(".", "::") in RULES
    )


def _is_size(tree: ast.expr) -> bool:
    """Whether it only applies SymPy's arithmetic to numbers and symbols."""
    match tree:
        case ast.Call(ast.Name("Symbol" | "Float"), [ast.Constant(str(text))], keywords):
            is_plain = all(isinstance(x.value, ast.Constant) for x in keywords)
            return is_plain and bool(re.fullmatch(r"[a-z]+\d+|[\d.e+-]+", text))
        case ast.Call(ast.Name(name), arguments, []):
            return name in _SIZE_FUNCTIONS.split() and all(map(_is_size, arguments))
        case ast.UnaryOp(_, operand):
            return _is_size(operand)
        case ast.Name(name):
            return name in ("true", "false")
    return isinstance(tree, ast.Constant) and isinstance(tree.value, int | float)
