"""The bits of the elements that probes take as input."""

import math

# The bits of the exponent and of the fraction.
FLOATS = {
    "e4m3": (4, 3),
    "e5m2": (5, 2),
    "f16": (5, 10),
    "bf16": (8, 7),
    "tf32": (8, 23),
    "f32": (8, 23),
    "f64": (11, 52),
}


def width(kind: str) -> int:
    if kind.endswith("x2"):
        return 2 * width(kind[:-2])
    return 1 + sum(FLOATS[kind]) if kind in FLOATS else int(kind[1:])


def infinity(kind: str) -> int:
    exponent, fraction = FLOATS[kind]
    return ((1 << exponent) - 1) << fraction


def encode(kind: str, value: float) -> int:
    """Truncates a positive number."""
    exponent, fraction = FLOATS[kind]
    bias = (1 << (exponent - 1)) - 1
    power = max(math.frexp(value)[1] - 1, 1 - bias)
    bits = ((power + bias - 1) << fraction) + int(math.ldexp(value, fraction - power))
    return min(bits, infinity(kind))


def both_signs(kind: str, magnitudes: list[int]) -> list[int]:
    return [
        m | sign << (width(kind) - 1)
        for m in dict.fromkeys(magnitudes)
        for sign in (0, 1)
    ]


def small_integers(kind: str) -> list[int]:
    """Their products sum exactly in any order, as those of any integer type do."""
    if kind not in FLOATS:
        return []
    values = both_signs(kind, [encode(kind, n) for n in (1, 2, 3, 4)])
    if kind == "tf32":
        return [v | low for v in values for low in (0, 1, 0x1000, 0x1FFF)]
    return values


def specials(kind: str) -> list[int]:
    """Few, so that every pair of them is drawn."""
    top, unit, one = infinity(kind), 1 << FLOATS[kind][1], encode(kind, 1)
    finite = [0, 1, unit - 1, unit, one, one + 1, encode(kind, 0.3), top - 1]
    return both_signs(kind, [*finite, top, top + unit // 2])


def float_edges(kind: str) -> list[int]:
    """The ties and limits of each narrower type, and their neighbours."""
    points = [0.5, 1, 1.5, 2.5, 3.5, 448, 464, 480]
    points += [2.0**n for n in (7, 8, 15, 16, 31, 32, 63, 64)]
    for exponent, fraction in [(4, 3), (5, 2), (5, 10), (8, 7), (8, 10), (8, 23)]:
        bias, half = 2 ** (exponent - 1) - 1, 2.0 ** -(fraction + 1)
        points += [1 + half, 1 + 3 * half]
        points += [x * 2.0**bias for x in (2 - 2 * half, 2 - half)]
        points += [x * 2.0 ** (1 - bias) for x in (half, 3 * half, 1 - half, 1)]
    near = [encode(kind, x) + step for x in points for step in (-1, 0, 1)]
    return specials(kind) + both_signs(
        kind, [n for n in near if 0 < n < infinity(kind)]
    )


def integer_edges(bits: int) -> list[int]:
    """The limits of each integer type, and the ties of each float type."""
    points = [1, 6, 33, 1000, 65520, 0x9E3779B97F4A7C15]
    points += [2**n for n in (7, 8, 15, 16, 31, 32, 63)]
    points += [2**n + odd for n in (8, 11, 24, 53) for odd in (1, 3)]
    # Rounding these to f32 first would make them ties.
    points += [2**30 + 2**22, 2**62 + 2**54, 2**62 + 2**38]
    near = (
        sign * (p + step) for p in points for step in (-1, 0, 1) for sign in (1, -1)
    )
    return list(dict.fromkeys(n % 2**bits for n in near))


def edges(kind: str) -> list[int]:
    if width(kind) == 8:
        return list(range(256))
    return float_edges(kind) if kind in FLOATS else integer_edges(width(kind))
