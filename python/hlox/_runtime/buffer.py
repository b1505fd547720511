"""Values in the form that compiled code reads and writes."""

from typing import Any

from numpy.typing import DTypeLike, NDArray

from hlox._literal.literal import Literal
from hlox_dialect.shape import Shape


class Buffer:
    """An immutable, row-major, 64-byte-aligned value, which any call takes without a copy."""

    __module__ = "hlox"
    __slots__ = ("_literal",)
    _literal: Literal

    def __init__(self, value: Any) -> None:
        """Copies a literal, an array, or a tuple of them."""
        source = value._literal if isinstance(value, Buffer) else Literal._wrap(value)
        self._own(source._copy_as(source.shape.without_layout()))

    @property
    def shape(self) -> Shape:
        return self._literal.shape

    def to_literal(self, shape: Shape | str | None = None) -> Literal:
        """A copy, with the layouts of `shape` if that is given."""
        copy = self._literal.copy() if shape is None else self._literal.relayout(shape)
        copy._clear_padding()
        return copy

    def to_numpy(self) -> Any:
        """A read-only view: an array, a tuple of such values, or None for a token."""
        return self._literal.to_numpy()

    def elements(self) -> tuple["Buffer", ...]:
        """The elements of a tuple, not copied."""
        return tuple(Buffer._of(self._literal[i]) for i in range(len(self.shape.elements)))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return self._literal.__array__(dtype, copy)

    def __reduce__(self) -> tuple[Any, ...]:
        return Buffer, (self._literal if self.shape.is_static else self.to_literal(),)

    def __repr__(self) -> str:
        return f"<hlox.Buffer {self.shape}>"

    @staticmethod
    def _of(literal: Literal) -> "Buffer":
        """Takes over a literal that is already in the right form."""
        buffer = Buffer.__new__(Buffer)
        buffer._own(literal)
        return buffer

    def _own(self, literal: Literal) -> None:
        self._literal = literal
        for leaf in literal.leaves():
            if leaf._array is not None:
                leaf._array.flags.writeable = False
