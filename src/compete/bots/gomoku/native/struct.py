"""Blocks of memory that Python and compiled code both reach by field name.

A search passes its state down every call. As numpy arrays that would mean many arguments, reference
counts and checks for negative indices; as a `Struct` it is one pointer. In compiled code an array
field is a bare pointer, so nothing checks an index.
"""

# numba's extension API has no type annotations.
# mypy: allow-untyped-calls, allow-untyped-decorators

import ctypes
from typing import Any, ClassVar, TypeVar, cast

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core.typing.ctypes_utils import make_function_type
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    unbox,
)

CALLBACK = ctypes.CFUNCTYPE(ctypes.c_int64)
_CACHE_LINE = 64

S = TypeVar("S", bound="Struct")


class _Field:
    """`size` bytes of a struct, which compiled code sees as a value of type `seen_as`."""

    offset = 0

    def __init__(self, seen_as: Any, *, size: int = 8) -> None:
        self.seen_as = seen_as
        self.size = size


class _Number(_Field):
    def __get__(self, struct: "Struct", owner: type) -> Any:
        return struct._words[self.offset // 8]

    def __set__(self, struct: "Struct", value: int) -> None:
        struct._words[self.offset // 8] = value


class _Array(_Field):
    def __get__(self, struct: "Struct", owner: type) -> Any:
        return struct._memory[self.offset : self.offset + self.size].view(self.seen_as.dtype.name)

    def __set__(self, struct: "Struct", values: Any) -> None:
        self.__get__(struct, type(struct))[:] = values


class _Reference(_Field):
    def __get__(self, struct: "Struct", owner: type) -> Any:
        return struct._referents[self]

    def __set__(self, struct: "Struct", target: Any) -> None:
        if isinstance(target, Struct):
            address = target.address
        else:
            target = np.ascontiguousarray(target, self.seen_as.dtype.name)
            address = target.ctypes.data
        struct._referents[self] = target
        struct._words[self.offset // 8] = address


def number() -> int:
    """A field that holds a 64-bit integer."""
    return cast(int, _Number(types.int64))


def callback() -> Any:
    """A field that holds the address of a `CALLBACK`, which compiled code calls."""
    return _Number(make_function_type(CALLBACK(int)))


def array(dtype: Any, count: int) -> Any:
    """A field that holds an array. Use signed types: numba mixes the two kinds into floats."""
    return _Array(types.CPointer(from_dtype(dtype)), size=count * np.dtype(dtype).itemsize)


def pointer(dtype: Any) -> Any:
    """A field that refers to a numpy array, which several structs may share."""
    return _Reference(types.CPointer(from_dtype(dtype)))


def part(kind: type[S]) -> S:
    """A field that refers to another struct."""
    return cast(S, _Reference(kind._numba_type_))


def aligned(count: int, dtype: Any) -> Any:
    """An array of zeros that starts on a cache line."""
    size = count * np.dtype(dtype).itemsize
    memory = np.zeros(size + _CACHE_LINE, np.uint8)
    return memory[-memory.ctypes.data % _CACHE_LINE :][:size].view(dtype)


class Struct:
    """Subclass this and declare fields with the functions above."""

    _numba_type_: ClassVar[Any]
    _size: ClassVar[int]

    def __init_subclass__(cls) -> None:
        layout, cls._size = {}, 0
        for name, field in vars(cls).items():
            if isinstance(field, _Field):
                field.offset = cls._size + -cls._size % (_CACHE_LINE if field.size > 8 else 8)
                cls._size = field.offset + field.size
                layout[name] = field
        cls._numba_type_ = _StructType(f"{cls.__module__}.{cls.__name__}", layout)

    def __init__(self) -> None:
        self._memory = aligned(self._size + -self._size % 8, np.uint8)
        self._words = self._memory.data.cast("q")
        self.address = self._memory.ctypes.data
        self._referents: dict[_Field, Any] = {}


class _StructType(types.Type):
    def __init__(self, name: str, layout: dict[str, _Field]) -> None:
        super().__init__(name)
        self.layout = layout


register_model(_StructType)(models.OpaqueModel)


@infer_getattr
class _Attributes(AttributeTemplate):
    key = _StructType

    def generic_resolve(self, struct: _StructType, field: str) -> Any:  # type: ignore[override]
        return struct.layout[field].seen_as if field in struct.layout else None


def _locate(context: Any, builder: Any, base: Any, field: _Field) -> Any:
    value = context.get_value_type(field.seen_as)
    place = builder.gep(base, [ir.IntType(64)(field.offset)])
    return builder.bitcast(place, value if isinstance(field, _Array) else value.as_pointer())


@lower_getattr_generic(_StructType)
def _get(context: Any, builder: Any, struct: _StructType, base: Any, field: str) -> Any:
    place = _locate(context, builder, base, struct.layout[field])
    return place if isinstance(struct.layout[field], _Array) else builder.load(place)


@lower_setattr_generic(_StructType)
def _set(context: Any, builder: Any, signature: Any, arguments: Any, field: str) -> None:
    (struct, given), (base, value) = signature.args, arguments
    slot = struct.layout[field]
    value = context.cast(builder, value, given, slot.seen_as)
    builder.store(value, _locate(context, builder, base, slot))


@unbox(_StructType)
def _unbox(struct: _StructType, instance: Any, boxer: Any) -> Any:
    address = boxer.pyapi.object_getattr_string(instance, "address")
    base = boxer.pyapi.long_as_voidptr(address)
    boxer.pyapi.decref(address)
    return NativeValue(base)
