"""Accounts for every attribute, so that none that could change a result is dropped unseen.

A name with a dialect's prefix is discardable: by MLIR's rules it cannot change what its op means.
"""

import re

from mlir import ir

from hlox_dialect.errors import Unimplemented
from hlox_dialect.mlir_text.brackets import keys_of

#: The inherent attributes of the ops that have a rule, by what becomes of them.
ACCOUNTS = {
    "a rule reads it": """
        callee cases constant dim dimension dimension_map gather_dims inclusive initial_value
        inner_dims_pos map msg name operandSegmentSizes outer_dims_perm permutation
        permutation_map predicate punctuation reassociation roundingmode scale scatter_dims
        static_high static_inner_tiles static_low static_offsets static_output_shape
        static_sizes static_strides stringLiteral sym_name sym_visibility type unsignedCmp value""",
    "MLIR spells it out in a structured op's maps and body, which are read": """
        cast dilations dimensions indexing_maps kind strides""",
    "it allows other results too, and the exact one is given": """
        fastmath in_bounds isExact iterator_types overflowFlags restrict unique unique_indices""",
    "it is about memory or speed": """
        alignment arg_attrs isDataCache isWrite localityHint memory_space no_inline nofold
        nontemporal read_only res_attrs writable""",
    "it describes the body, which is read": "doc library_call",
}
ACCOUNTED_FOR = frozenset(name for names in ACCOUNTS.values() for name in names.split())
_PROPERTIES = re.compile(r'"[^"]*"\([^()]*\)\s*(?:\[[^\]]*\]\s*)?<(?=\{)')


def is_note(op: ir.Operation, name: str, *, has_rule: bool) -> bool:
    """Whether the attribute is for other tools. Refuses one that neither hlox nor MLIR heeds."""
    if "." in name or name.startswith("_"):
        return True
    text = op.get_asm(
        print_generic_op_form=True,
        skip_regions=True,
        large_elements_limit=0,
        use_local_scope=True,
        assume_verified=True,
    )
    start = _PROPERTIES.search(text)
    is_torch_mlirs = op.name.startswith("tm_tensor.")
    if is_torch_mlirs or (start and name in keys_of(text, start.end())):
        if has_rule and name not in ACCOUNTED_FOR:
            raise Unimplemented(
                f"'{op.name}' op has the attribute {name}, which hlox cannot honour"
            )
        return False
    if not re.search(rf"\b{re.escape(name)} = #\w+[.<]", text):  # Another dialect's note.
        raise Unimplemented(
            f"'{op.name}' op has an attribute {name} that MLIR 22 does not define, and that may "
            f"change its result. If it is only a note, give it a prefix, as in note.{name}"
        )
    return True
