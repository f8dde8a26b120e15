"""A result on its own: formulas that predict, pickle, and are saved as text."""

import itertools
import keyword
import math
import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..backends.python import PythonData
from ..documents import DAMAGE, Document, Format, as_meant, composed, respelled, unusable
from ..errors import InputError, check_choice, check_number
from ..individuals.reading import Pset, Readable, Reading, read, tree_sizes
from ..language.builtin import Builtin
from ..language.language import Language
from ..language.sets import LANGUAGES, ON_REQUEST, primitive_set
from ..language.tensor import DIALECTS, HELPERS, WARP
from ..primitives.columns import FLOAT64, as_column
from ..primitives.meaning import is_users
from ..problems.data import as_points
from ..programs.formulas import read_formulas, write_formulas
from ..programs.program import as_table

type Values = NDArray[np.float64]

FORMAT = Format("model", edited=True)
# The languages whose primitives mean the same in any set.
_KNOWN: dict[str, dict[str, Any]] = {
    name: {key: Builtin(each) for key, each in (table | ON_REQUEST.get(name, {})).items()}
    for name, table in LANGUAGES.items()
    if name != "tensor"
} | {
    f"tensor {name}": {key: Builtin(each) for key, each in (LANGUAGES["tensor"] | dialect.changes).items()}
    | ({"warp": WARP} if dialect.has_warp else {})
    | {"scalar": HELPERS["scalar"][0]}
    for name, dialect in DIALECTS.items()
}
_MOST_NODES_IN_A_LINE = 2000
_TRUTHS = {"true": True, "false": False, "1": True, "0": False}


def identifiers(labels: Iterable[str], taken: Iterable[str]) -> list[str]:
    """Return a distinct name for each label, as like it as a variable's can be."""
    names: list[str] = []
    used = {*taken, *keyword.kwlist, "inf", "nan"}
    for label in labels:
        name = re.sub(r"\W+", "_", unicodedata.normalize("NFKC", label)).strip("_")
        name = name if name.isidentifier() else f"x_{name}" if f"x{name}".isidentifier() else "x"
        while name in used:
            name += "_"
        used.add(name)
        names.append(name)
    return names


def typical_points(columns: Values) -> tuple[tuple[float, ...], ...]:
    """Return eight points within a standard deviation of each column's mean. A file gives away no row."""
    steps = np.array([np.roll(np.linspace(-1, 1, 8), 3 * place) for place in range(len(columns))])
    sizes = np.maximum(abs(columns).max(axis=1, keepdims=True), np.finfo(float).tiny)
    means, spreads = (each(columns / sizes, axis=1, keepdims=True) for each in (np.mean, np.std))
    return tuple(map(tuple, (sizes * (means + spreads * steps).clip(-1, 1)).T.tolist()))


def _named(content: Document, part: str) -> list[tuple[str, str]]:
    """Return the name and the column of each input, or of each output."""
    entries = content[part]
    if not isinstance(entries, list) or not all(isinstance(each["name"], str) for each in entries):
        raise InputError(f"{part} must be a list in which each name is text")
    return [(composed(each["name"].strip()), composed(str(each["column"]))) for each in entries]


def _ready_made(name: object, inputs: list[str]) -> Pset:
    if name is None:
        raise InputError("it uses primitives of your own; pass their set as pset")
    check_choice("its language", name := as_meant(name), _KNOWN)
    language, _, dialect = name.partition(" ")
    return primitive_set(language, inputs, None if dialect else _KNOWN[name], dialect or "thesis")


class Model(Reading):
    """A function of the inputs. Get one from `to_function`, `find_formulas`, an estimator or `Model.load`.

    `columns` and `outputs` are the names of its inputs and outputs. It prints as infix text, and
    `to_sympy`, `to_latex`, `to_tree` and the other readers take it in an individual's place.
    """

    def __call__(self, *inputs: ArrayLike) -> Values | tuple[Values, ...]:
        """Take an array for each input and give one for each output; or take a table, as `predict` does."""
        wanted = len(self.columns)
        if len(inputs) == 1 and (
            hasattr(inputs[0], "columns")
            or (np.ndim(inputs[0]) == 2 and (wanted > 1 or np.shape(inputs[0])[1] == 1))
        ):
            return self.predict(inputs[0])
        if len(inputs) != wanted:
            raise InputError(
                f"{len(inputs)} arguments were given; give one for each of {self.columns}, or one table"
            )
        columns, dtypes = (
            zip(*map(as_column, self.columns, inputs, strict=True), strict=True) if inputs else ((), ())
        )
        outputs = self._values(columns, dtypes)
        return outputs[0] if len(outputs) == 1 else tuple(outputs)

    def predict(self, X: ArrayLike) -> Values:
        """Return `(rows,)` or `(rows, outputs)` values for `X`: a matrix, or a data frame read by name."""
        names = {str(label) for label in getattr(X, "columns", ())}
        by_label = names >= set(self.columns) or not names >= set(self.language.inputs)
        table = as_points(X, self.columns if by_label else self.language.inputs)
        outputs = self._values(table.columns, table.dtypes)
        return outputs[0] if len(outputs) == 1 else np.stack(outputs, axis=1)

    def _values(self, columns: Iterable[ArrayLike], dtypes: Sequence[np.dtype[Any]]) -> list[Values]:
        # The search for formulas fits in floats, so its models compute in them whatever they are given.
        dtypes = dtypes if self.guards else [FLOAT64] * len(dtypes)
        table, operations = as_table(self.program, self.language), self.language.operations
        arrays = np.broadcast_arrays(*(np.asarray(each, float) for each in columns))
        shape = arrays[0].shape if arrays else ()
        data = PythonData(self.language, list(map(np.atleast_1d, arrays)), dtypes, shape or (1,), float)
        users = [
            opcode for opcode in set(table[:, 0].tolist()) if opcode >= 0 and is_users(operations[opcode])
        ]
        found = data.values(self.program, by_formulas=all(data.meanings[each].formula for each in users))
        return [np.array(each).reshape(shape)[()] for each in found]

    @property
    def size(self) -> int:
        """The number of operations, variables and constants, with shared parts written out."""
        sizes = tree_sizes(as_table(self.program, self.language).tolist(), self.language)
        return sum(sizes[-len(self.outputs) :]) - len(self.outputs)

    def __str__(self) -> str:
        if self.size > _MOST_NODES_IN_A_LINE:
            return "\n".join(write_formulas(self.program, self.language, self.outputs))
        from .printing import to_infix

        return to_infix(self)

    def __repr__(self) -> str:
        return f"<Model {'; '.join(str(self).splitlines())}>"

    def _own_language(self) -> str | None:
        """Return the ready-made language that has every primitive in use, if there is one."""
        opcodes = set(as_table(self.program, self.language)[:, 0].tolist())
        used = [self.language.operations[each] for each in opcodes if each >= 0]
        for name, table in _KNOWN.items():
            if all(each.function == table.get(each.name) for each in used):
                return name
        return None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the formulas, with every digit of their constants, as a JSON file at `path`."""
        taken = [*self.language.opcodes, *self.language.constants, *(n for t in _KNOWN.values() for n in t)]
        names, count = identifiers([*self.columns, *self.outputs], taken), len(self.columns)
        content = {
            "language": self._own_language(),
            "inputs": [
                {"name": name, "column": label} for name, label in zip(names, self.columns, strict=False)
            ],
            "outputs": [
                {"name": name, "column": label}
                for name, label in zip(names[count:], self.outputs, strict=True)
            ],
            "formulas": write_formulas(self.program, self.language, names[count:], names[:count]),
            "guards": self.guards,
            "typical": self.typical,
        }
        FORMAT.write(Path(path), content)

    @classmethod
    def load(cls, path: str | os.PathLike[str], pset: Pset = None) -> Model:
        """Read what `save` wrote at `path`, without running it. Your own primitives need their `pset`."""
        content = FORMAT.read(Path(path))
        try:
            return cls._from(content, pset)
        except DAMAGE as error:
            raise unusable(path, error) from None

    @classmethod
    def _from(cls, content: Document, pset: Pset) -> Model:
        inputs, outputs = _named(content, "inputs"), _named(content, "outputs")
        language = Language.of(pset or _ready_made(content["language"], [name for name, _ in inputs]))
        if len(language.inputs) != len(inputs) or not outputs:
            raise InputError(
                f"it has {len(inputs)} input(s) and {len(outputs)} output(s); "
                f"it needs an output, and the {len(language.inputs)} input(s) of pset"
            )
        labels = [label for _, label in inputs]
        by_label = sorted(language.inputs) == sorted(labels)
        places = list(map(labels.index, language.inputs) if by_label else range(len(labels)))
        names, columns = ([inputs[place][part] for place in places] for part in (0, 1))
        results, result_labels = zip(*outputs, strict=True)
        lines = respelled(content["formulas"], [*language.opcodes, *language.constants, *names, *results])
        program = read_formulas(lines, language, results, names)
        check_choice("guards", guards := str(as_meant(content["guards"])).lower(), _TRUTHS)
        typical = tuple(tuple(as_meant(row[place]) for place in places) for row in content.get("typical", ()))
        for value in itertools.chain(*typical):
            check_number("a value in typical", value, -math.inf)
        return cls(program, language, result_labels, tuple(columns), _TRUTHS[guards], typical)


def to_function(individual: Readable, pset: Pset = None) -> Model:
    """Return a `Model`: a NumPy function of one array for each input, or of a matrix or a data frame.

    A tree needs its `pset`.
    """
    reading = read(individual, pset)
    # As `gp.compile` would, it takes the primitives' globals as they are now.
    if (current := Language.of(reading.language.pset)).vocabulary == reading.language.vocabulary:
        reading = replace(reading, language=current)
    return Model(**vars(reading))
