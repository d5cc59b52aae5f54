"""Records and growing arrays that Python and the compiled kernels share."""

import ctypes
from array import array
from collections.abc import Iterable, Iterator
from typing import Annotated, Any, ClassVar, Generic, Protocol, Self, TypeAlias, TypeVar

T = TypeVar("T")
Item = TypeVar("Item", int, float)
Record = TypeVar("Record", bound="Struct")

#: A field that points to a struct which something else owns, and which must outlive this one.
Shared: TypeAlias = Annotated[T, "shared"]

C_TYPES: dict[object, Any] = {int: ctypes.c_int64, float: ctypes.c_double, bool: ctypes.c_bool}
_libc = ctypes.PyDLL(None)
_libc.realloc.argtypes, _libc.realloc.restype = (ctypes.c_int64, ctypes.c_int64), ctypes.c_int64
_libc.free.argtypes, _libc.free.restype = (ctypes.c_int64,), None


class Struct(ctypes.Structure):
    """Starts as all zeros, with empty vectors. The outermost struct frees the vectors in it."""

    #: Where each vector lies, in 8-byte words from the start, and the size of its items.
    vectors: ClassVar[tuple[tuple[int, int], ...]] = ()

    def bytes_in_use(self) -> int:
        words = self._words()
        return sum([words[at + 1] * item_size for at, item_size in self.vectors])

    def _words(self) -> memoryview:
        return memoryview(self).cast("B").cast("q")

    def __del__(self, free: Any = _libc.free) -> None:
        if self._b_needsfree_ and self.vectors:
            words = self._words()
            for at, _ in self.vectors:
                if words[at]:
                    free(words[at])


def struct(cls: type[Record]) -> type[Record]:
    """Lay out the annotated fields: numbers, booleans, structs and ``Shared`` structs."""
    kinds = {name: kind for name, kind in cls.__annotations__.items() if not name.isupper()}
    cls._fields_ = [
        (name, ctypes.c_void_p if hasattr(kind, "__metadata__") else C_TYPES.get(kind, kind))
        for name, kind in kinds.items()
    ]
    cls.vectors = tuple(
        (getattr(cls, name).offset // 8 + at, item_size)
        for name, kind in cls._fields_
        for at, item_size in getattr(kind, "vectors", ())
    )
    return cls


class Span(Protocol[Item]):
    """Inside a kernel, a stretch of a vector. It stays valid when the vector grows."""

    def __len__(self) -> int: ...
    def __getitem__(self, index: int) -> Item: ...
    def __setitem__(self, index: int, item: Item) -> None: ...
    def __iter__(self) -> Iterator[Item]: ...


@struct
class Vector(Struct, Generic[Item]):
    """A list of machine numbers. As with a list, a loop also sees what is appended meanwhile.

    ``lowering`` gives kernels the same indexing, loops, ``span`` and ``reallocate``, but no
    negative indexes. Python moves items in bulk, with ``assign`` and ``view``.
    """

    CODE: ClassVar[str]
    address: int
    length: int
    capacity: int

    @classmethod
    def of(cls, items: Iterable[Item]) -> Self:
        vector = cls()
        vector.assign(items)
        return vector

    def assign(self, items: Iterable[Item]) -> None:
        packed = array(self.CODE, items)
        source, self.length = packed.buffer_info()
        if self.length > self.capacity:
            self.reallocate(self.length)
        ctypes.memmove(self.address, source, self.length * packed.itemsize)

    def view(self) -> Any:
        """A ``memoryview`` of the items, good until the vector grows or goes."""
        whole = _Memory.from_address(self.address or id(self))
        return memoryview(whole).cast("B")[: self.length * self.vectors[0][1]].cast(self.CODE)  # type: ignore[call-overload]

    def reallocate(self, capacity: int) -> None:
        address = _libc.realloc(self.address, capacity * self.vectors[0][1])
        if not address:
            raise MemoryError
        self.address, self.capacity = address, capacity

    def span(self, start: int, stop: int) -> Span[Item]:
        return self.view()[start:stop]  # type: ignore[no-any-return]

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, index: int) -> Item:
        return self.view()[index]  # type: ignore[no-any-return]

    def __setitem__(self, index: int, item: Item) -> None:
        self.view()[index] = item

    def __iter__(self) -> Iterator[Item]:
        items: list[Item] = self.view().tolist()
        return iter(items)

    def append(self, item: Item) -> None:
        length = self.length
        if length == self.capacity:
            self.reallocate(2 * length + 16)
        self.length = length + 1
        self[length] = item

    def pop(self) -> Item:
        item = self[self.length - 1]
        self.length -= 1
        return item

    def clear(self) -> None:
        self.length = 0

    def resize(self, length: int) -> None:
        """Any new items are left unset."""
        if length > self.capacity:
            self.reallocate(max(length, 2 * self.capacity))
        self.length = length

    def pad(self, length: int, item: Item) -> None:
        """Append ``item`` until there are at least ``length`` items."""
        old = self.length
        if length > old:
            self.resize(length)
            for index in range(old, length):
                self[index] = item

    def fill(self, length: int, item: Item) -> None:
        self.clear()
        self.pad(length, item)

    def extend(self, items: "Span[Item] | Vector[Item]") -> None:
        old, count = self.length, len(items)
        self.resize(old + count)
        for index in range(count):
            self[old + index] = items[index]

    def copy(self, items: "Span[Item] | Vector[Item]") -> None:
        self.clear()
        self.extend(items)

    def whole(self) -> Span[Item]:
        return self.span(0, self.length)


_Memory = ctypes.c_char * (1 << 46)


class Bytes(Vector[int]):
    CODE = "b"
    vectors = ((0, 1),)


class Ints(Vector[int]):
    CODE = "i"
    vectors = ((0, 4),)


class Longs(Vector[int]):
    CODE = "q"
    vectors = ((0, 8),)


class Floats(Vector[float]):
    CODE = "d"
    vectors = ((0, 8),)
