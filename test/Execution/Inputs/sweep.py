"""Tries seeded random contractions, sizes, layouts and schedules.

Each case must pass, or be refused with a value that would work. With
`--device none` a case is only compiled, and assembled if ptxas is at hand.
"""

import random
import sys

import driver

# Operand type, how an element is read, and result types.
TENSOR_CORE_TYPES = [
    ("bf16", "{}", ["bf16", "f32"]),
    ("bf16", "{}", ["bf16", "f32"]),
    ("f16", "{}", ["f16", "f32"]),
    ("f32", "tf32({})", ["f32"]),
    ("f32", "bf16({})", ["bf16", "f32"]),
    ("i8", "{}", ["i32", "i8"]),
    ("u8", "{}", ["i32"]),
]
OTHER_TYPES = [
    ("f32", "{}", ["f32", "bf16"]),
    ("f32", "{}", ["f32"]),
    ("f64", "{}", ["f64"]),
    ("i32", "{}", ["i32", "i64"]),
    ("f8e4m3", "{}", ["bf16"]),
]
STEPS = [
    "min[{k}]({a} + {b})",
    "max[{k}](min({a}, {b}))",
    "sum[{k}](abs({a} - {b}))",
    "sum[{k}]({a} * {b} + {a})",
    "max[{k}](max({a} * {b}, 2 * {a}))",
]
INDEX_SIZES = {"b": "Z", "r": "R", "i": "M", "j": "N", "k": "K"}
EPILOGUES = ["{}", "{}", "{} + bias[j]", "max({}, 0)", "where(j <= i, {}, 0)"]


def make_kernel(rng):
    """Returns the source, its tensors, and whether tensor cores apply."""
    is_product = rng.random() < 0.85
    on_tensor_cores = is_product and rng.random() < 0.75
    element, read, results = rng.choice(
        TENSOR_CORE_TYPES if on_tensor_cores else OTHER_TYPES
    )
    batch = ["b"] if rng.random() < 0.2 else []
    taps = ["r"] if rng.random() < 0.1 else []
    tensors = {}

    def access(name, indices):
        rng.shuffle(indices)
        tensors[name] = indices
        return f"{name}[{', '.join(indices)}]"

    a = access("A", [*batch, *taps, "i", "k"])
    b = access("B", [*batch[: rng.randrange(2)], *taps, "k", "j"])
    if rng.random() < 0.1:
        a = f"pad({a.replace('i', 'i - 1')}, 0)"
    if element in ("bf16", "f16") and rng.random() < 0.2:
        a = f"{element}(sigmoid({a}))"
    k = ", ".join([*taps, rng.choice(["k"] * 8 + ["k in 0..K - 3", "k in 8..K"])])
    step = "sum[{k}]({a} * {b})" if is_product else rng.choice(STEPS)
    value = step.format(k=k, a=read.format(a), b=read.format(b))
    if rng.random() < 0.15:
        second = read.format(access("G", [*taps, "k", "j"]))
        other = k if rng.random() < 0.5 else ", ".join([*taps, "k in 0..K // 2"])
        value += " - " + step.format(k=other, a=read.format(a), b=second)
    value = rng.choice(EPILOGUES).format(value)
    if "bias" in value:
        tensors["bias"] = ["j"]

    def declare(name, kind):
        return f"{name}: {kind}[{', '.join(INDEX_SIZES[x] for x in tensors[name])}]"

    inputs = ", ".join(declare(name, element) for name in tensors)
    result = access("C", [*batch, "i", "j"])
    source = (
        f"kernel f({inputs}) -> ({declare('C', rng.choice(results))}) {{\n"
        f"  {result} = {value}\n}}\n"
    )
    return source, tensors, on_tensor_cores


def make_schedule(rng, on_tensor_cores, architecture):
    # Now and then, ask for what cannot be had, which must be refused.
    is_careless = rng.random() < 0.1
    has_hopper = architecture == "sm_90a" or is_careless
    mma = rng.choice(["none", "wmma", "sync"] + ["wgmma"] * 3 * has_hopper)
    copies = ["registers", "async"] + ["tma"] * has_hopper
    if not on_tensor_cores:
        mma = "none"
    extents = [32, 64, 64, 96, 128, 128, 192, 256]
    depths = [16, 32, 32, 48, 64, 128]
    if mma == "none":
        extents, depths = [1, 8, 16, 32, 48, 64, 128], [1, 3, 4, 8, 16, 32]
    rows = [64, 128, 128, 192, 256] if mma == "wgmma" and not is_careless else extents
    arrangements = {
        "none": ["", "pad", "pad 1", "swizzle", "transposed", "pad 4 transposed"],
        "wmma": ["", "pad", "pad 16", "transposed"],
        "sync": ["", "pad", "pad 2", "swizzle", "swizzle transposed"],
        "wgmma": ["", "swizzle", "swizzle transposed"],
    }[mma]
    shared = "\n  ".join(f"shared {x} {rng.choice(arrangements)}" for x in "AB")
    choices = [
        (0.9, f"mma {mma}"),
        (
            0.6,
            f"tile i = {rng.choice(rows)}, j = {rng.choice(extents)}, "
            f"k = {rng.choice(depths)}",
        ),
        (0.15, f"warps i = {rng.choice([1, 2, 4, 8])}, j = {rng.choice([1, 2])}"),
        (0.4, shared if rng.random() < 0.8 else "shared none"),
        (0.2, f"vector {rng.choice([1, 2, 4, 8])}"),
        (0.5, f"prefetch {rng.choice([1, 2, 3, 4])}"),
        (0.3, f"reorder {rng.choice(['on', 'off'])}"),
        (0.2, f"copy {rng.choice(copies)}"),
        (0.3, f"persist {rng.choice(['on', 'off'])}"),
        (0.2, f"group {rng.choice([1, 3, 8])}"),
        (0.05, "split k = 3"),
        (0.1, "heuristic off"),
    ]
    lines = [line for chance, line in choices if rng.random() < chance]
    if "shared none" in lines:
        lines = [line for line in lines if not line.startswith("copy")]
    return "schedule f {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def make_sizes(rng, tensors, device):
    is_emulated = device == "emu"
    unit = rng.choice([1, 16, 16, 16, 64])
    most = rng.choice([40, 100, 150, 200] if is_emulated else [40, 300, 300, 700])
    sizes = {x: unit * rng.randint(1, max(most // unit, 1)) for x in "MNK"}
    if rng.random() < 0.15:
        # More tiles than multiprocessors, so that persistent blocks loop.
        rows, columns = (384, 256) if is_emulated else (2304, 2048)
        sizes.update(M=rows + unit, N=columns + unit)
    for index, size in INDEX_SIZES.items():
        if size not in sizes and any(index in indices for indices in tensors.values()):
            sizes[size] = rng.randint(1, 3)
    return sizes


def make_case(seed, settings):
    device = settings.device
    rng = random.Random(seed)
    source, tensors, on_tensor_cores = make_kernel(rng)
    architecture = rng.choice(["sm_90a"] * 4 + ["sm_80", "sm_80", "sm_86"])
    if rng.random() < 0.85:
        source += make_schedule(rng, on_tensor_cores, architecture)

    sizes = make_sizes(rng, tensors, device)
    options = [f"-D{name}={value}" for name, value in sizes.items()]
    options += ["--arch", architecture]
    if device == "none":
        kept = options if rng.random() < 0.7 else options[-2:]
        return driver.Case(source, driver.compile_arguments(kept))

    if rng.random() < 0.6:
        options.append("--runtime-sizes")
    shapes = {
        name: [sizes[INDEX_SIZES[x]] for x in indices]
        for name, indices in tensors.items()
    }
    options += driver.layout_options(rng, shapes)
    return driver.Case(source, driver.check_arguments(rng, seed, device, options))


if __name__ == "__main__":
    sys.exit(driver.sweep(make_case, driver.make_parser(__doc__).parse_args()))
