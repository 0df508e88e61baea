"""Writes random Java programs. The same seed always gives the same program, and a program always prints the same.

    source = generate(seed, "Name")

To teach it more Java, add a function with the `@expression` or `@statement` decorator.
"""

from generator.program import generate

__all__ = ["generate"]
