"""How a literal holds its elements: making, borrowing, indexing and moving them."""

import operator
from collections.abc import Iterable, Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike

from hlox._literal.arrays import Array, arranged, as_array, dense_layout, window
from hlox_dialect.aligned import aligned_empty, aligned_zeros
from hlox_dialect.element_types import ElementType, element_type
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.limits import check_tuple_depth
from hlox_dialect.shape import Dims, Shape, as_shape, integers


class OutOfRange(InvalidArgument, IndexError):
    """An index names no element."""


class Storage:
    """The tree of arrays, tuples and tokens under `Literal`."""

    __slots__ = ("__weakref__", "_array", "_elements", "_leaf_shape", "_sizes")

    #: None for a tuple, whose shape follows its elements' because views can change those.
    _leaf_shape: Shape | None
    _elements: tuple[Self, ...]
    #: An array's elements up to its bounds, with the strides of its layout.
    _array: Array | None
    _sizes: Dims

    def __init__(
        self,
        value: Any = (),
        type: ElementType | DTypeLike | None = None,
        *,
        layout: Iterable[int] | None = None,
    ) -> None:
        """Copies a literal or anything that NumPy makes an array of, into `layout` if given.

        A Python tuple makes a tuple and None a token, so this is the inverse of `to_numpy`.
        """
        if isinstance(value, Shape):
            raise InvalidArgument(f"a shape has no values; try Literal.zeros({str(value)!r})")
        if isinstance(value, tuple) and not (type is None and layout is None):
            raise InvalidArgument("a tuple has no type or layout; for an array, pass a list")
        wanted = None if type is None else element_type(type)
        if isinstance(value, Storage | tuple | None):
            source = self._wrap(value)
        else:
            source = self._wrap(as_array(value, wanted))
        shape = source.shape
        if wanted is not None and wanted is not shape.element_type:
            shape = shape.with_type(wanted)
            source = self._leaf(shape, as_array(source._bounded(), wanted), source._sizes)
        self._take(source._copy_as(shape if layout is None else shape.with_layout(layout)))

    @classmethod
    def zeros(cls, shape: Shape | str) -> Self:
        """A literal of any shape, with every bit zero and dynamic sizes at their bounds."""
        shape = as_shape(shape)
        if shape.is_tuple:
            return cls._tuple(map(cls.zeros, shape.elements))
        if shape.is_token:
            return cls.token()
        return cls._from_flat(shape, aligned_zeros((shape.size,), shape.element_type.dtype))

    @classmethod
    def token(cls) -> Self:
        return cls._leaf(Shape.token(), None, ())

    @classmethod
    def tuple_of(cls, elements: Iterable[Any]) -> Self:
        """A tuple of copies of these literals or arrays."""
        return cls(tuple(elements))

    @classmethod
    def move_into_tuple(cls, elements: Iterable[Self]) -> Self:
        """A tuple that takes over these literals' memory, leaving each an empty tuple."""
        sources = list(elements)
        if not all(isinstance(source, Storage) for source in sources):
            raise InvalidArgument("only literals can be moved; Literal.tuple_of copies arrays")
        if len(set(map(id, sources))) != len(sources):
            raise InvalidArgument("a literal can be moved only once; Literal.tuple_of copies")
        Shape.tuple_of(source.shape for source in sources)  # Past a limit, nothing is moved.
        return cls._tuple(cls.token()._take(source) for source in sources)

    @classmethod
    def borrow(cls, buffer: Any, shape: Shape | str | None = None) -> Self:
        """A literal over the caller's memory, which stays alive and shared.

        `buffer` is a dense array or buffer, or a tuple of them. With a shape, its bytes are read
        as that shape, in that shape's layout.
        """
        shape = None if shape is None else as_shape(shape)
        if shape is not None and shape.is_tuple:
            if not isinstance(buffer, tuple | list) or len(buffer) != len(shape.elements):
                raise InvalidArgument(f"borrowing {shape} takes {len(shape.elements)} buffers")
            return cls._tuple(map(cls.borrow, buffer, shape.elements))
        if shape is None and isinstance(buffer, tuple):
            return cls._tuple(map(cls.borrow, buffer))
        if buffer is None and (shape is None or shape.is_token):
            return cls.token()
        try:
            array = np.asarray(
                memoryview(buffer) if isinstance(buffer, bytes) else buffer, copy=False
            )
        except ValueError:
            raise InvalidArgument(f"a {type(buffer).__name__} has no memory to borrow") from None
        own = Shape.array(array.dtype, array.shape, layout=dense_layout(array))
        if shape is None:
            return cls._leaf(own, array.view(), own.dims)
        if array.nbytes != shape.nbytes:
            raise InvalidArgument(f"{shape} takes {shape.nbytes} bytes, got {array.nbytes}")
        flat = cls._leaf(own, array, own.dims).data
        return cls._from_flat(shape, flat.view(np.uint8).view(shape.element_type.dtype))

    def decompose_tuple(self) -> list[Self]:
        """Hands over a tuple's elements without a copy, leaving the empty tuple."""
        if self._leaf_shape is not None:
            raise InvalidArgument(f"expected a tuple, got {self.shape}")
        elements, self._elements = self._elements, ()
        return list(elements)

    @property
    def shape(self) -> Shape:
        return self._leaf_shape or Shape.tuple_of(element.shape for element in self._elements)

    @property
    def sizes(self) -> Dims:
        """The run-time size of each axis of an array."""
        self._bounded()
        return self._sizes

    @property
    def data(self) -> Array:
        """A flat view of an array's elements as stored: in layout order, up to its bounds."""
        return self._bounded().transpose(self.shape.layout[::-1]).reshape(-1)

    def set_dynamic_size(self, axis: int, size: int) -> None:
        """Makes an axis dynamic, with its length as the bound, and sets its run-time size."""
        shape = self.shape
        axis, size = integers((axis, size), "an axis and a size")
        if not (0 <= axis < len(self.sizes) and 0 <= size <= shape.dims[axis]):
            raise InvalidArgument(f"axis {axis} of {shape} cannot have the size {size}")
        self._leaf_shape = Shape.array(
            shape.element_type,
            shape.dims,
            dynamic_axes=(*shape.dynamic_axes, axis),
            layout=shape.layout,
        )
        self._sizes = (*self._sizes[:axis], size, *self._sizes[axis + 1 :])

    def leaves(self) -> Iterator[Self]:
        """Views of the arrays and tokens inside, depth first."""
        if self._leaf_shape is not None:
            yield self
        for element in self._elements:
            yield from element.leaves()

    def to_numpy(self) -> Any:
        """A view of the live elements: an array, a tuple of such values, or None for a token."""
        if self._leaf_shape is None:
            return tuple(element.to_numpy() for element in self._elements)
        return None if self._array is None else self._live()

    def __getitem__(self, index: Any) -> Any:
        """Indexes an array as NumPy does. In a tuple, `t[1, 0]` is a live view of `t[1][0]`."""
        if self._leaf_shape is not None:
            try:
                return self._live()[index]
            except (IndexError, TypeError, ValueError) as error:
                raise OutOfRange(f"cannot index {self.shape}: {error}") from None
        found = self
        for step in index if isinstance(index, tuple) else (index,):
            try:
                found = found._elements[operator.index(step)]
            except (IndexError, TypeError):
                raise OutOfRange(f"{found.shape} has no tuple element {step!r}") from None
        return found

    def __setitem__(self, index: Any, value: Any) -> None:
        if self._leaf_shape is None:
            self[index].copy_from(value)
            return
        target, values = self._writable(), as_array(value, self.shape.element_type)
        try:
            target[index] = values
        except (IndexError, TypeError) as error:
            raise OutOfRange(f"cannot index {self.shape}: {error}") from None
        except ValueError as error:
            raise InvalidArgument(f"cannot assign into {self.shape}: {error}") from None

    def __len__(self) -> int:
        if self._leaf_shape is None:
            return len(self._elements)
        if not self._sizes:
            raise TypeError(f"{self.shape} has no length")
        return self._sizes[0]

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def __bool__(self) -> bool:
        return bool(self.to_numpy())

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.array(self._live(), dtype, copy=copy)

    def __dlpack__(self, **options: Any) -> Any:
        return self._live().__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._live().__dlpack_device__()

    def __reduce__(self) -> tuple[Any, ...]:
        stored = [(x.data.view(np.uint8), x._sizes) for x in self.leaves() if x.shape.is_array]
        return self._restore, (self.shape.to_string(layout=True), stored)

    @classmethod
    def _restore(cls, shape: str, stored: list[tuple[Array, Dims]]) -> Self:
        literal = cls.zeros(shape)
        arrays = (leaf for leaf in literal.leaves() if leaf.shape.is_array)
        for leaf, (data, sizes) in zip(arrays, stored, strict=True):
            leaf.data.view(np.uint8)[...], leaf._sizes = data, sizes
        return literal

    @classmethod
    def _leaf(cls, shape: Shape | None, array: Array | None, sizes: Dims) -> Self:
        made = cls.__new__(cls)
        made._leaf_shape, made._array, made._sizes, made._elements = shape, array, sizes, ()
        return made

    @classmethod
    def _tuple(cls, elements: Iterable[Self]) -> Self:
        made = cls._leaf(None, None, ())
        made._elements = tuple(elements)
        return made

    @classmethod
    def _from_flat(cls, shape: Shape, flat: Array) -> Self:
        """An array literal over these elements. Host memory has no tiles, so extras are dropped."""
        return cls._leaf(shape.with_layout(shape.layout), arranged(flat, shape), shape.dims)

    @classmethod
    def _wrap(cls, value: Any, depth: int = 1) -> Self:
        """A value as a literal to read from: nothing is copied, and strides may be any."""
        if isinstance(value, cls):
            return value
        if isinstance(value, tuple):
            check_tuple_depth(depth)
            return cls._tuple(cls._wrap(element, depth + 1) for element in value)
        if value is None:
            return cls.token()
        array = as_array(value)
        return cls._leaf(Shape.array(array.dtype, array.shape), array, array.shape)

    def _copy_as(self, shape: Shape) -> Self:
        """A copy with the layouts of `shape`, which is otherwise this literal's own."""
        if shape.is_tuple:
            return self._tuple(map(type(self)._copy_as, self._elements, shape.elements))
        if shape.is_token:
            return self.token()
        copy = self._from_flat(shape, aligned_empty((shape.size,), shape.element_type.dtype))
        copy._bounded()[...], copy._sizes = self._bounded(), self._sizes
        return copy

    def _clear_padding(self) -> None:
        """A call leaves old memory there, which `data` and the stored forms would show."""
        for leaf in self.leaves():
            for axis in leaf.shape.dynamic_axes:
                padding = leaf._bounded()[(slice(None),) * axis + (slice(leaf._sizes[axis], None),)]
                padding.view(f"V{padding.itemsize}")[...] = b""

    def _take(self, source: Self) -> Self:
        self._leaf_shape, self._elements = source._leaf_shape, source._elements
        self._array, self._sizes = source._array, source._sizes
        source._leaf_shape, source._elements, source._array, source._sizes = None, (), None, ()
        return self

    def _bounded(self) -> Array:
        if self._array is None:
            raise InvalidArgument(f"expected an array, got {self.shape}")
        return self._array

    def _live(self) -> Array:
        array = self._bounded()
        is_full = self._sizes == array.shape
        return array.view() if is_full else array[window((0,) * array.ndim, self._sizes)]

    def _writable(self) -> Array:
        if not self._bounded().flags.writeable:
            raise InvalidArgument(f"this {self.shape} literal borrows read-only memory")
        return self._live()
