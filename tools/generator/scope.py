"""The types of generated programs, and what code may use at some place in one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from random import Random
from typing import TypeVar

T = TypeVar("T")

NARROW = ("byte", "short", "char")
INTEGERS = ("int", "long")
REALS = ("float", "double")
NUMBERS = NARROW + INTEGERS + REALS
PRIMITIVES = ("boolean", *NUMBERS)
OBJECTS = ("Node", "Shape", "Object", "String")
ELEMENTS = (*PRIMITIVES, "Node", "Object")
ARRAYS = tuple(f"{element}[]" for element in ELEMENTS)
TYPES = PRIMITIVES + OBJECTS + ARRAYS
# For random choices: the common types are listed more than once.
USUAL_TYPES = TYPES + ("int",) * 14 + ("long",) * 6 + ("double", "Node") * 3 + ("int[]", "float", "Shape")

MIN_ARRAY_LENGTH = 16
MAX_ARRAY_LENGTH = 31
PHASES = 4  # Phase n may load subclass n of Shape, and takes branches that earlier phases did not.


def stem(type_name: str) -> str:
    """What the names of variables of that type start with."""
    return type_name[0].lower() + type_name[1:].replace("[]", "Array")


@dataclass(frozen=True)
class Variable:
    name: str
    type: str
    writable: bool = True


@dataclass(frozen=True)
class Method:
    name: str
    result: str
    parameters: tuple[str, ...]
    cost: int


@dataclass
class Budget:
    """Roughly how many operations one call of a method may take, and has been given so far."""

    limit: int
    spent: int = 0


@dataclass(frozen=True)
class Scope:
    random: Random
    serial: Iterator[int]
    budget: Budget
    literal_share: float  # Of the leaves of expressions.
    tastes: dict[object, float] = field(default_factory=dict)  # See choose. All scopes of a program share it.
    result: str = "int"
    methods: tuple[Method, ...] = ()
    may_call_shapes: bool = True  # False inside their own methods, so that nothing recurses.
    variables: list[Variable] = field(default_factory=list)
    counters: tuple[str, ...] = ()  # Of the enclosing loops.
    labels: tuple[str, ...] = ()
    repeats: int = 1  # How often code here runs for each call.
    nesting: int = 0

    def fresh(self, prefix: str) -> str:
        return f"{prefix}{next(self.serial)}"

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, *choices: str) -> str:
        return self.random.choice(choices)

    def choose(self, productions: Sequence[T]) -> T:
        """Each program favours some productions and shuns others, which brings rare combinations together."""
        for production in productions:
            if production not in self.tastes:
                self.tastes[production] = self.random.choice([0.05, 0.5, 1, 1, 1, 2, 6])
        return self.random.choices(productions, [self.tastes[production] for production in productions])[0]

    def affords(self, cost: int) -> bool:
        return self.budget.spent + cost * self.repeats <= self.budget.limit

    def spend(self, cost: int) -> None:
        self.budget.spent += cost * self.repeats

    def declare(self, type_name: str, writable: bool = True) -> str:
        self.variables.append(Variable(self.fresh(stem(type_name)), type_name, writable))
        return self.variables[-1].name

    def named(self, type_name: str, writable: bool = False) -> list[str]:
        return [v.name for v in self.variables if v.type == type_name and (v.writable or not writable)]

    def nested(self) -> Scope:
        return replace(self, variables=list(self.variables), nesting=self.nesting + 1)

    def in_loop(self, counter: Variable, label: str, trips: int) -> Scope:
        counters = (*self.counters, counter.name) if counter.type == "int" else self.counters
        return replace(self, variables=[*self.variables, counter], counters=counters, labels=(*self.labels, label),
                       repeats=self.repeats * trips)
