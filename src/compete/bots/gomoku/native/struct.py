"""Blocks of memory that Python and compiled code both reach by field name.

A search passes its state down every call. As numpy arrays that would mean many arguments, reference
counts and checks for negative indices; as a `Struct` it is one pointer. In compiled code an array
field is a bare pointer, so nothing checks an index.
"""

import hashlib
import inspect
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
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

_CACHE_LINE = 64


class _Field:
    def __init__(self, dtype: Any, *, count: int = 1, kind: str) -> None:
        self.dtype = np.dtype(dtype)
        self.kind = kind
        self.size = 8 if kind == "pointer" else count * self.dtype.itemsize
        self.offset = 0

    def __get__(self, struct: "Struct", owner: type) -> Any:
        if self.kind == "pointer":
            return struct.borrowed[self]
        view = self._view(struct, self.dtype)
        return view.item() if self.kind == "number" else view

    def __set__(self, struct: "Struct", value: Any) -> None:
        if self.kind == "pointer":
            struct.borrowed[self] = target = np.ascontiguousarray(value, self.dtype)
            self._view(struct, np.int64)[0] = target.ctypes.data
        else:
            self._view(struct, self.dtype)[:] = value

    def _view(self, struct: "Struct", dtype: Any) -> Any:
        return struct.memory[self.offset : self.offset + self.size].view(dtype)


def number() -> Any:
    """A field that holds a 64-bit integer."""
    return _Field(np.int64, kind="number")


def array(dtype: Any, count: int) -> Any:
    """A field that holds an array. Use signed types: numba mixes the two kinds into floats."""
    return _Field(dtype, count=count, kind="array")


def pointer(dtype: Any) -> Any:
    """A field that refers to a numpy array, which several structs may share."""
    return _Field(dtype, kind="pointer")


def aligned(count: int, dtype: Any) -> Any:
    """An array of zeros that starts on a cache line."""
    size = count * np.dtype(dtype).itemsize
    memory = np.zeros(size + _CACHE_LINE, np.uint8)
    return memory[-memory.ctypes.data % _CACHE_LINE :][:size].view(dtype)


class Struct:
    """Subclass this and declare fields with `number`, `array` and `pointer`. All start at zero."""

    _numba_type_: ClassVar[Any]
    _size: ClassVar[int]

    def __init_subclass__(cls) -> None:
        layout, cls._size = {}, 0
        for name, field in vars(cls).items():
            if isinstance(field, _Field):
                field.offset = cls._size + -cls._size % (_CACHE_LINE if field.size > 8 else 8)
                cls._size = field.offset + field.size
                layout[name] = (field.offset, from_dtype(field.dtype), field.kind)
        # numba's cache notices edits to a function's own file, but not to the files that it calls.
        # It does go by argument types, so the type is named for all the source that may use it.
        folders = (Path(inspect.getfile(cls)).parent, Path(__file__).parent)
        sources = (path.read_bytes() for folder in folders for path in sorted(folder.glob("*.py")))
        digest = hashlib.sha256(b"".join(sources)).hexdigest()[:12]
        cls._numba_type_ = _StructType(f"{cls.__name__}_{digest}", layout)

    def __init__(self) -> None:
        self.memory = aligned(self._size, np.uint8)
        self.address = self.memory.ctypes.data
        self.borrowed: dict[_Field, Any] = {}


class _StructType(types.Type):
    def __init__(self, name: str, layout: dict[str, tuple[int, Any, str]]) -> None:
        super().__init__(name)
        self.layout = layout

    def type_of(self, field: str) -> Any:
        _, element, kind = self.layout[field]
        return element if kind == "number" else types.CPointer(element)


register_model(_StructType)(models.OpaqueModel)


@infer_getattr
class _Attributes(AttributeTemplate):
    key = _StructType

    def generic_resolve(self, struct: _StructType, field: str) -> Any:
        return struct.type_of(field) if field in struct.layout else None


def _locate(context: Any, builder: Any, struct: _StructType, base: Any, field: str) -> Any:
    offset, element, kind = struct.layout[field]
    stored = context.get_value_type(struct.type_of(field) if kind == "pointer" else element)
    return builder.bitcast(builder.gep(base, [ir.IntType(64)(offset)]), stored.as_pointer())


@lower_getattr_generic(_StructType)
def _get(context: Any, builder: Any, struct: _StructType, base: Any, field: str) -> Any:
    place = _locate(context, builder, struct, base, field)
    return place if struct.layout[field][2] == "array" else builder.load(place)


@lower_setattr_generic(_StructType)
def _set(context: Any, builder: Any, signature: Any, arguments: Any, field: str) -> None:
    (struct, given), (base, value) = signature.args, arguments
    value = context.cast(builder, value, given, struct.type_of(field))
    builder.store(value, _locate(context, builder, struct, base, field))


@unbox(_StructType)
def _unbox(struct: _StructType, instance: Any, boxer: Any) -> Any:
    address = boxer.pyapi.object_getattr_string(instance, "address")
    base = boxer.pyapi.long_as_voidptr(address)
    boxer.pyapi.decref(address)
    return NativeValue(base)
