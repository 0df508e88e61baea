"""Methods that are one plain loop over arrays: what unrolling, range-check elimination and vectors work on."""

from __future__ import annotations

from generator.expressions import literal, rarely
from generator.scope import NUMBERS, REALS, Scope
from generator.statements import Lines, indented

MARGIN = 20  # An index strays no further from the counter.
MAX_TRIPS = 127


def _element(scope: Scope) -> str:
    offset = scope.pick(*[""] * 8, " + 1", " - 1", " + 4", " - 8", " + 17", " + shift", " - shift")
    return f"{scope.pick('a', 'b', 'c')}[i{offset}]"


def _lane_value(scope: Scope, element: str, depth: int) -> str:
    if depth == 0 or scope.chance(0.2):
        return scope.pick(*[_element(scope) for _ in range(8)], "k", "k", literal(scope, element), "i")
    left, right = (_lane_value(scope, element, depth - 1) for _ in range(2))
    forms = [f"({left} {operator} {right})" for operator in "++-*"]
    forms += [f"(-{left})", f"Math.abs({left})", f"Math.{scope.pick('min', 'max')}({left}, {right})"]
    if element in REALS:
        forms += [f"({left} / (({element}) {right}))", f"(({element}) Math.sqrt({left}))"]
    else:
        count = scope.pick("1", "3", "7", "9", "17", "33", "shift")
        forms += [f"({left} {operator} {right})" for operator in "&|^"]
        forms += [f"({left} {operator} {count})" for operator in ("<<", ">>", ">>>")] + [f"({left} & 255)"]
    return scope.pick(*forms)


def _loop_statement(scope: Scope, element: str) -> str:
    computed = _lane_value(scope, element, scope.random.randint(0, 2))
    if scope.chance(0.7):
        return f"{_element(scope)} = ({element}) {computed};"
    forms = [f"total += {computed};", f"total -= {computed};", f"total = total * 31 + {computed};",
             f"total = Math.max(total, {computed});", f"total = {computed};",
             f"if ({computed} > k) total++;", f"if ({computed} == k) break;"]
    return scope.pick(*forms, *([] if element in REALS else [f"total ^= {computed};", f"total &= {computed};"]))


def kernel(scope: Scope, name: str) -> Lines:
    """The loop, and a method without parameters that feeds it arrays, which may be the same, and checks them."""
    element = scope.pick(*NUMBERS, "int", "int")
    total = element if element in (*REALS, "long") else scope.pick("int", "int", "long")
    header = scope.pick(*["int i = from; i < to; i++"] * 4, "int i = from; i <= to; i++", "int i = from; i != to; i++",
                        "int i = from; i < to; i += 3", "int i = to - 1; i >= from; i--",
                        f"int i = {MARGIN}; i < a.length - {MARGIN}; i++")
    body = [_loop_statement(scope, element) for _ in range(scope.random.choice([1, 1, 1, 2, 3]))]
    array, random_element = f"{element}[]", f"({element}) {'(next() % 999)' if element in REALS else 'next()'}"
    loop = [f"{total} total = 1;", f"for ({header}) {{", *indented(body), "}", "return total;"]
    overrun = f"({rarely(scope)} ? {2 * MARGIN} : 0)"
    feed = [
        f"int length = {2 * MARGIN} + (tick * 37 & {MAX_TRIPS});",
        f"{array} a = new {element}[length], b = tick % 3 == 0 ? a : a.clone(), c = tick % 5 == 0 ? b : a.clone();",
        "for (int i = 0; i < length; i++) {", f"    b[i] = c[length - 1 - i] = {random_element};",
        f"    a[i] = {random_element};", "}",
        "try {",
        f"    mix({name}Loop(a, b, c, {MARGIN}, length - {MARGIN} + {overrun}, tick % 19, {random_element}));",
        "} finally {", "    mix(Arrays.deepHashCode(new Object[] {a, b, c}));", "}", "return 0;"]
    parameters = f"{array} a, {array} b, {array} c, int from, int to, int shift, {element} k"
    return [f"static {total} {name}Loop({parameters}) {{", *indented(loop), "}", "",
            f"static int {name}() {{", *indented(feed), "}", ""]
