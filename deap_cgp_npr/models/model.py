"""A result on its own: formulas that predict, pickle, and are saved as text."""

import keyword
import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..backends.python import PythonData
from ..documents import DAMAGE, Document, Format
from ..errors import InputError
from ..individuals.reading import Pset, Readable, Reading, read, tree_sizes
from ..language.builtin import Builtin
from ..language.language import Language
from ..language.sets import LANGUAGES, ON_REQUEST, primitive_set
from ..primitives.columns import FLOAT64, as_column
from ..primitives.meaning import is_users
from ..problems.data import as_points
from ..programs.formulas import read_formulas, write_formulas
from ..programs.program import as_table

Values: TypeAlias = NDArray[np.float64]

FORMAT = Format("model", edited=True)
# The languages whose primitives mean the same in any set.
_KNOWN = {name: LANGUAGES[name] | ON_REQUEST.get(name, {}) for name in ("arithmetic", "boolean", "painting")}
_MOST_NODES_IN_A_LINE = 2000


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
        columns, dtypes = zip(*map(as_column, self.columns, inputs), strict=True) if inputs else ((), ())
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
            if all(each.name in table and each.function == Builtin(table[each.name]) for each in used):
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
        }
        FORMAT.write(Path(path), content)

    @classmethod
    def load(cls, path: str | os.PathLike[str], pset: Pset = None) -> "Model":
        """Read what `save` wrote at `path`, without running it. Your own primitives need their `pset`."""
        content = FORMAT.read(Path(path))
        try:
            return cls._from(content, pset)
        except DAMAGE as error:
            cause = error if isinstance(error, InputError) else f"it is damaged ({error!r})"
            raise InputError(f"cannot use {path}: {cause}") from None

    @classmethod
    def _from(cls, content: Document, pset: Pset) -> "Model":
        inputs, outputs = (
            [(each["name"], str(each["column"])) for each in content[part]] for part in ("inputs", "outputs")
        )
        if pset is None:
            if content["language"] is None:
                raise InputError("it uses primitives of your own; pass their set as pset")
            pset = primitive_set(
                content["language"], [name for name, _ in inputs], _KNOWN[content["language"]]
            )
        language = Language.of(pset)
        if len(language.inputs) != len(inputs) or not outputs:
            raise InputError(
                f"it has {len(inputs)} input(s) and {len(outputs)} output(s); "
                f"it needs an output, and the {len(language.inputs)} input(s) of pset"
            )
        if sorted(language.inputs) == sorted(label for _, label in inputs):
            inputs.sort(key=lambda each: language.inputs.index(each[1]))
        program = read_formulas(
            content["formulas"], language, [n for n, _ in outputs], [n for n, _ in inputs]
        )
        results, columns = (tuple(label for _, label in each) for each in (outputs, inputs))
        return cls(program, language, results, columns, bool(content["guards"]))


def to_function(individual: Readable, pset: Pset = None) -> Model:
    """Return a `Model`: a NumPy function of one array for each input, or of a matrix or a data frame.

    A tree needs its `pset`.
    """
    reading = read(individual, pset)
    # As `gp.compile` would, it takes the primitives' globals as they are now.
    if (current := Language.of(reading.language.pset)).vocabulary == reading.language.vocabulary:
        reading = replace(reading, language=current)
    return Model(**vars(reading))
