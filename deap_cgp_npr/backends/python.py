"""Running Programs in Python, node by node: for primitives with no formula, and for `to_function`."""

import contextlib
import itertools
import math
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..errors import InputError
from ..language.builtin import Builtin
from ..language.language import Language, Opaque, Operation, impure_terminal
from ..primitives.calling import FAILED, as_array, as_float, call, is_number, is_numeric
from ..primitives.columns import Columns
from ..primitives.formula import Formula
from ..primitives.meaning import DataTypes, Meaning, kind_of, meanings_of
from ..primitives.operand import FLOAT, INT
from ..primitives.probes import CallStyle, check_some_value
from ..programs.program import INPUT, OUTPUT, Program, as_table

# On fewer rows, a formula's NumPy calls cost more than calling the function on each.
_ROWS_WORTH_A_FORMULA = 200
_PLAIN = {float, int, bool}
_warned: dict[str, Any] = {}
_Types = Sequence[np.dtype[Any]]
# Where a node has no value: on some rows, on all or, with None, nowhere.
_Failed = NDArray[np.bool_] | np.bool_ | None


class _Rows(list[Any]):
    """A Python value for each row."""


class _Node(NamedTuple):
    """A node's `value` (an array of the data's shape, `_Rows`, or one for all), and where it `failed`."""

    value: Any
    failed: Any = None


class _Unsure(Exception):
    pass


def _union(masks: Sequence[Any]) -> Any:
    found = [each for each in masks if each is not None]
    return None if not found else found[0] if len(found) == 1 else found[0] | _union(found[1:])


class PythonData:
    """Runs programs in Python on `columns` of one shape, which were of those `dtypes` before floats."""

    def __init__(
        self, language: Language, columns: Columns, dtypes: _Types, shape: tuple[int, ...], dtype: DTypeLike
    ) -> None:
        self.language, self.shape, self.dtype, self.rows = language, shape, np.dtype(dtype), math.prod(shape)
        self.columns, self.dtypes = columns, dtypes
        self.meanings = meanings_of(language, DataTypes(dtypes))
        self._arities = language.arities.tolist()
        declared = {kind_of(kind) for each in language.operations for kind in each.argument_types}
        self._has_ints = INT in declared or any(each.kind != "f" for each in dtypes)
        self._typed: dict[int, NDArray[Any]] = {}
        self._lists: dict[int, _Rows] = {}

    def check_primitives(self) -> None:
        """Refuse a primitive that gave no value on the samples, if it gives none on this data either."""
        pairs = zip(self.language.operations, self.meanings, strict=True)
        unplaced = [each for each, meaning in pairs if meaning.style is CallStyle.UNKNOWN]
        if unplaced:
            check_some_value(self.language, unplaced, list(map(self._input, range(len(self.columns)))))

    def values(self, program: Program, by_formulas: bool = False) -> list[NDArray[Any]]:
        """Return each output, flat. `by_formulas` lets floats stand for ints and bools."""
        found: dict[int, NDArray[Any]] = {}
        try:
            self.run(program, found.__setitem__, by_formulas)
        except _Unsure:
            self.run(program, found.__setitem__)
        return [found[output] for output in sorted(found)]

    @np.errstate(all="ignore")
    def run(
        self, program: Program, deliver: Callable[[int, NDArray[Any]], None], by_formulas: bool = False
    ) -> None:
        """Call `deliver(output, values)` as each is ready, so that few columns are held at once."""
        table = as_table(program, self.language)
        rows, constants = table.tolist(), table[:, 1:3].copy().view(np.float64)[:, 0].tolist()
        outputs: dict[int, list[int]] = {}
        for output, row in enumerate(row for row in rows if row[0] == OUTPUT):
            outputs.setdefault(row[1], []).append(output)
        arities = self._arities
        sources = [row[1 : 1 + arities[row[0]]] if row[0] >= 0 else () for row in rows if row[0] != OUTPUT]
        uses = Counter(itertools.chain.from_iterable(sources))
        nodes: dict[int, _Node] = {}
        for number, (row, used) in enumerate(zip(rows, sources, strict=False)):
            if row[0] >= 0:
                nodes[number] = self._apply(row[0], [nodes[each] for each in used], by_formulas)
            elif row[0] == INPUT:
                nodes[number] = _Node(self.columns[row[1]] if by_formulas else self._input(row[1]))
            else:
                value = constants[number]
                nodes[number] = _Node(value if by_formulas else self.language.as_given(value, self._has_ints))
            for output in outputs.get(number, ()):
                deliver(output, self._output(nodes[number], row[0]))
            for each in used:
                uses[each] -= 1
            for each in (*used, number):
                if not uses[each]:
                    nodes.pop(each, None)

    def _input(self, column: int) -> NDArray[Any]:
        if column not in self._typed:
            dtype = self.dtype if self.dtypes[column].kind == "f" else self.dtypes[column]
            self._typed[column] = np.array(self.columns[column], dtype)
        return self._typed[column]

    def _is_column(self, value: object) -> bool:
        return isinstance(value, np.ndarray) and value.shape == self.shape

    def _apply(self, opcode: int, arguments: list[_Node], by_formulas: bool) -> _Node:
        operation, meaning = self.language.operations[opcode], self.meanings[opcode]
        if isinstance(operation.function, Opaque):
            return _Node(operation.function.value)
        values, failed = [each.value for each in arguments], _union([each.failed for each in arguments])
        if meaning.formula and by_formulas:
            arrays = [np.asarray(each, self.dtype) for each in values]
            return self._by_formula(meaning.formula, arrays, failed)
        if meaning.style is CallStyle.ROWS:
            if not meaning.formula:
                _warn_once(operation)
            elif floats := self._as_floats(meaning, values):
                with contextlib.suppress(_Unsure):
                    return self._by_formula(meaning.formula, floats, failed)
            return self._by_rows(operation, values, failed)
        if meaning.style is not CallStyle.UNKNOWN:
            # A picture shows any NaN as 0, so the grid's helpers let failures go.
            if opcode >= self.language.functions:
                values, failed = [self._output(each, opcode).reshape(self.shape) for each in arguments], None
            return self._node(self._by_columns(operation, values), failed)
        return self._either_way(operation, values, failed)

    def _either_way(self, operation: Operation, values: list[Any], failed: _Failed) -> _Node:
        """Call a function that no sample could place: on columns if that gives one, or else on rows."""
        whole = self._by_columns(operation, values) if self.rows > 1 else FAILED
        if is_numeric(whole) and self._is_column(whole):
            if any(isinstance(each, str) for each in values):
                _warn_once(operation)
            return _Node(whole, failed)
        by_rows = self._by_rows(operation, values, failed)
        first = by_rows.value[0] if type(by_rows.value) is _Rows else by_rows.value
        has_failed = by_rows.failed is not None and np.all(by_rows.failed)
        if (has_failed or not is_number(first)) and (is_number(whole) or self.rows == 1):
            whole = whole if self.rows > 1 else self._by_columns(operation, values)
            if is_number(whole) or self._is_column(whole):
                return _Node(whole, failed)
        _warn_once(operation)
        return by_rows

    def _node(self, result: object, failed: _Failed) -> _Node:
        return _Node(math.nan, np.True_) if result is FAILED else _Node(result, failed)

    def _as_floats(self, meaning: Meaning, values: list[Any]) -> list[NDArray[Any]] | None:
        """Return the arguments for the formula, if it is worth using and no type would be lost."""
        if self.rows < _ROWS_WORTH_A_FORMULA or self._has_ints or not meaning.gives <= {FLOAT}:
            return None
        arrays = [self._as_column(each) for each in values]
        for each in arrays:
            if not isinstance(each, float | int) and not (self._is_column(each) and each.dtype.kind == "f"):
                return None
        return [np.asarray(each, self.dtype) for each in arrays]

    def _by_formula(self, formula: Formula, arrays: list[NDArray[Any]], failed: _Failed) -> _Node:
        value, raised, unsure = formula(*arrays)
        if unsure is not None and unsure.any():
            raise _Unsure
        value = value if np.ndim(value) else float(value)
        return _Node(value, _union([failed, raised if raised is not None and raised.any() else None]))

    def _as_column(self, value: Any) -> Any:
        if type(value) is not _Rows or not all(map(is_number, {type(each): each for each in value}.values())):
            return value
        array = np.array(value)
        return (array if is_numeric(array) else np.array(list(map(as_float, value)))).reshape(self.shape)

    def _by_columns(self, operation: Operation, values: list[Any]) -> Any:
        arguments = [self._as_column(each) for each in values]
        if isinstance(operation.function, Builtin):
            return operation.function(*(np.asarray(each, self.dtype) for each in arguments))
        # Other nodes may need the arguments, so a function that writes into them gets copies.
        result = call(operation.function, list(map(_read_only, arguments)), operation.name)
        if result is FAILED:
            copies = [each.copy() if isinstance(each, np.ndarray) else each for each in arguments]
            result = call(operation.function, copies, operation.name)
        result = as_array(result)
        if isinstance(result, np.ndarray) and result.size == 1 and result.shape != self.shape:
            return result.ravel()[0]
        return result

    def _as_rows(self, value: Any) -> Any:
        if not self._is_column(value):
            return value
        for column, typed in self._typed.items():
            if value is typed:
                if column not in self._lists:
                    self._lists[column] = _Rows(value.ravel().tolist())
                return self._lists[column]
        return _Rows(value.ravel().tolist())

    def _by_rows(self, operation: Operation, values: list[Any], failed: _Failed) -> _Node:
        function, name = operation.function, operation.name
        values = [self._as_rows(each) for each in values]
        if not any(type(each) is _Rows for each in values):
            has_failed = failed is not None and bool(np.all(failed))
            return self._node(FAILED if has_failed else _checked(call(function, values, name)), failed)
        columns = [each if type(each) is _Rows else [each] * self.rows for each in values]
        if failed is not None:
            alive = (~np.broadcast_to(failed, self.shape)).ravel().tolist()
            columns = [list(itertools.compress(each, alive)) for each in columns]
        results, calls, has_failed = _Rows(), map(function, *columns, strict=False), False
        while len(results) < len(columns[0]):
            # What came before an exception stays in the list.
            with contextlib.suppress(Exception):
                results.extend(calls)
            if len(results) < len(columns[0]):
                results.append(call(function, [each[len(results)] for each in columns], name))
        if not _PLAIN.issuperset(map(type, results)):
            results = _Rows(map(_checked, results))
            has_failed = any(each is FAILED for each in results)
        if failed is not None:
            found = iter(results)
            results, has_failed = _Rows(next(found) if each else FAILED for each in alive), True
        if not has_failed:
            return _Node(results)
        failed = np.array([each is FAILED for each in results]).reshape(self.shape)
        return _Node(_Rows(math.nan if each is FAILED else each for each in results), failed)

    def _output(self, node: _Node, opcode: int) -> NDArray[Any]:
        value = self._as_column(node.value)
        if is_number(value):
            value = np.full(self.shape, as_float(value))
        if not (is_numeric(value) and self._is_column(value)):
            if not is_numeric(value):
                name = self.language.operations[opcode].name
                problem = f"{name!r} gives an output that is not a number; end programs in one that does"
                raise impure_terminal(name) if callable(value) else InputError(problem)
            value = np.full(self.shape, np.nan)
        value = value if node.failed is None else np.where(node.failed, np.nan, value)
        return value.astype(self.dtype, copy=False).ravel()


def _warn_once(operation: Operation) -> None:
    if _warned.get(operation.name) is not operation.function:
        _warned[operation.name] = operation.function
        warnings.warn(
            f"the primitive {operation.name!r} runs in Python. Arithmetic, `if`, `try`, math and NumPy's "
            "pointwise functions are compiled; loops of no fixed length and other libraries are not.",
            stacklevel=2,
        )


def _read_only(value: object) -> Any:
    if isinstance(value, np.ndarray):
        value = value.view()
        value.setflags(write=False)
    return value


def _checked(result: object) -> Any:
    """Return a row's result as a plain Python value, or FAILED for None or a complex number."""
    result = result.item() if isinstance(result, np.generic | np.ndarray) and not result.ndim else result
    return FAILED if result is None or isinstance(result, complex) else result
