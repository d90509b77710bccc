"""Saves or compares .npy files in the current folder.

Each argument is `NAME=EXPRESSION`, with NumPy's names in scope. `save` writes
NAME.npy. `expect` demands that it has that shape and those values exactly.
"""

import sys

import numpy as np


def evaluate(argument):
    name, expression = argument.split("=", 1)
    return name, np.asarray(eval(expression, {**vars(np), "random": np.random}))


def save(argument):
    np.save(*evaluate(argument))


def expect(argument):
    name, value = evaluate(argument)
    saved = np.load(f"{name}.npy")
    assert saved.shape == value.shape, f"{name} has shape {saved.shape}"
    np.testing.assert_array_equal(saved, value, err_msg=name)


if __name__ == "__main__":
    action, *arguments = sys.argv[1:]
    for argument in arguments:
        {"save": save, "expect": expect}[action](argument)
