"""Sixteen numbers at once, for kernels whose loops are too short for the compiler to vectorise by itself.

These work only inside a kernel. Offsets count the elements of a C-contiguous array, and nothing checks its bounds.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic, models, register_model

LANES = 16
_PROBE = """
declare i32 @llvm.vector.reduce.add.v16i32(<16 x i32>)
define i32 @probe(<16 x i8> %bytes) {
  %words = sext <16 x i8> %bytes to <16 x i32>
  %sum = call i32 @llvm.vector.reduce.add.v16i32(<16 x i32> %words)
  ret i32 %sum
}
"""


def _has_byte_dot() -> bool:
    """Ask the compiler: its list of features leaves out those that the processor's name implies."""
    triple, name, features = cpu_target.target_context.codegen().magic_tuple()
    machine = binding.Target.from_triple(triple).create_target_machine(name, features)
    return "sdot" in machine.emit_assembly(binding.parse_assembly(_PROBE))


_HAS_BYTE_DOT = _has_byte_dot()
SMALL: Any = np.int8 if _HAS_BYTE_DOT else np.int16
"""The integers that this processor multiplies fastest: Arm's SDOT takes four bytes, and x86's PMADDWD two words."""
_WORD = ir.IntType(32)
_WHOLE = 1.5 * 2**23
"""Float32s of this size are whole numbers, so adding it rounds."""
_LEAST_POWER = -100.0
_EXP2_TERMS = [math.log(2) ** power / math.factorial(power) for power in range(6)]


class _Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, element: Any) -> None:
        self.element = element
        super().__init__(f"Lanes({element})")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _Lanes) -> None:
        super().__init__(manager, kind, ir.VectorType(manager.lookup(kind.element).get_value_type(), LANES))


_FLOATS, _WORDS = _Lanes(types.float32), _Lanes(types.int32)


def _emits(signature: Any, emit: Callable[..., Any]) -> tuple[Any, Callable[..., Any]]:
    return signature, lambda _context, builder, _signature, values: emit(builder, *values)


def _address(context: Any, builder: Any, kind: Any, array: Any, offset: Any) -> Any:
    first = builder.gep(context.make_array(kind)(context, builder, array).data, [offset])
    return builder.bitcast(first, context.get_value_type(_Lanes(kind.dtype)).as_pointer())


def _picked(builder: Any, one: Any, places: Any, other: Any = None) -> Any:
    mask = ir.Constant(ir.VectorType(_WORD, len(places)), list(places))
    return builder.shuffle_vector(one, one if other is None else other, mask)


def _full(builder: Any, value: Any) -> Any:
    first = builder.insert_element(ir.Constant(ir.VectorType(value.type, LANES), None), value, _WORD(0))
    return _picked(builder, first, [0] * LANES)


def _call(builder: Any, name: str, *values: Any) -> Any:
    kind = ir.FunctionType(values[0].type, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def _larger(builder: Any, one: Any, other: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", one, other, flags=["fast"]), one, other, flags=["fast"])


def _load(_typing: Any, array: Any, offset: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, *values), align=1)

    return _Lanes(array.dtype)(array, types.intp), emit


def _all(value: float) -> Any:
    return ir.Constant(ir.VectorType(ir.FloatType(), LANES), [value] * LANES)


def _low_bits(builder: Any, values: Any) -> Any:
    """Return words whose low 22 bits are the values, rounded to whole numbers."""
    return builder.bitcast(builder.fadd(values, _all(_WHOLE)), ir.VectorType(_WORD, LANES))


def _exp2(builder: Any, powers: Any) -> Any:
    """The whole part of a power goes into the exponent's bits. A polynomial gives the rest."""
    powers = _larger(builder, powers, _all(_LEAST_POWER))
    rest = builder.fsub(powers, whole := _call(builder, f"llvm.rint.v{LANES}f32", powers))
    result, words = _all(_EXP2_TERMS[-1]), ir.VectorType(_WORD, LANES)
    for term in _EXP2_TERMS[-2::-1]:
        result = _call(builder, "llvm.fmuladd.v16f32", result, rest, _all(term))
    exponent = builder.shl(builder.fptosi(whole, words), ir.Constant(words, [23] * LANES))
    return builder.bitcast(builder.add(builder.bitcast(result, words), exponent), result.type)


def _store(_typing: Any, array: Any, offset: Any, floats: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> None:
        stored = values[2]
        if array.dtype != types.float32:
            stored = builder.trunc(_low_bits(builder, stored), context.get_value_type(_Lanes(array.dtype)))
        builder.store(stored, _address(context, builder, array, *values[:2]), align=1)

    return types.void(array, types.intp, _FLOATS), emit


def _largest(builder: Any, values: Any) -> Any:
    while (half := values.type.count // 2) >= 1:
        values = _larger(
            builder, _picked(builder, values, range(half)), _picked(builder, values, range(half, 2 * half))
        )
    return builder.extract_element(values, _WORD(0))


def _add_two_dots(builder: Any, sums: Any, first: Any, second: Any, pair: Any) -> Any:
    """Arm multiplies by one word of a register for nothing, where filling a register with one word takes a step."""
    pair = builder.bitcast(pair, ir.VectorType(_WORD, 2))
    for at, words in enumerate((first, second)):
        sums = _add_dots(builder, sums, words, _picked(builder, pair, [at] * LANES))
    return sums


def _add_dots(builder: Any, sums: Any, words: Any, same: Any) -> Any:
    if not _HAS_BYTE_DOT:
        pairs, wide = ir.VectorType(ir.IntType(16), 2 * LANES), ir.VectorType(_WORD, 2 * LANES)
        products = builder.mul(*(builder.sext(builder.bitcast(each, pairs), wide) for each in (words, same)))
        return builder.add(sums, builder.add(*(_picked(builder, products, range(at, 2 * LANES, 2)) for at in (0, 1))))
    parts = []
    for first in range(0, LANES, 4):
        total, *factors = (_picked(builder, each, range(first, first + 4)) for each in (sums, words, same))
        factors = [builder.bitcast(each, ir.VectorType(ir.IntType(8), 16)) for each in factors]
        parts.append(_call(builder, "llvm.aarch64.neon.sdot.v4i32.v16i8", total, *factors))
    halves = [_picked(builder, parts[at], range(8), parts[at + 1]) for at in (0, 2)]
    return _picked(builder, halves[0], range(LANES), halves[1])


load: Any = intrinsic(_load)
"""``load(array, offset)``."""
store: Any = intrinsic(_store)
"""``store(array, offset, floats)``, which rounds for an array of small integers."""
full: Any = intrinsic(lambda _typing, value: _emits(_Lanes(value)(value), _full))
"""``full(value)`` of a float32 or an int32."""
floats: Any = intrinsic(
    lambda _typing, a: _emits(
        _FLOATS(_WORDS), lambda builder, a: builder.sitofp(a, ir.VectorType(ir.FloatType(), LANES))
    )
)
times: Any = intrinsic(lambda _typing, a, b: _emits(_FLOATS(a, b), lambda builder, a, b: builder.fmul(a, b)))
plus: Any = intrinsic(lambda _typing, a, b: _emits(_FLOATS(a, b), lambda builder, a, b: builder.fadd(a, b)))
times_plus: Any = intrinsic(
    lambda _typing, a, b, c: _emits(_FLOATS(a, b, c), lambda builder, *abc: _call(builder, "llvm.fmuladd.v16f32", *abc))
)
sizes: Any = intrinsic(lambda _typing, a: _emits(_FLOATS(a), lambda builder, a: _call(builder, "llvm.fabs.v16f32", a)))
larger: Any = intrinsic(lambda _typing, a, b: _emits(_FLOATS(a, b), _larger))
largest: Any = intrinsic(lambda _typing, a: _emits(types.float32(a), _largest))
"""These two are of finite floats alone."""
exp2: Any = intrinsic(lambda _typing, a: _emits(_FLOATS(a), _exp2))
"""``exp2(floats)`` of powers under 100, to four parts in a million. A power under -100 counts as that."""
add_dots: Any = intrinsic(
    lambda _typing, sums, first, second, pair: _emits(_WORDS(_WORDS, _WORDS, _WORDS, types.int64), _add_two_dots)
)
"""``add_dots(sums, first, second, pair)`` multiplies ``first`` and ``second`` by the two 32-bit words of ``pair``.

Each word packs ``SMALL`` integers, whose products are added up.
"""
