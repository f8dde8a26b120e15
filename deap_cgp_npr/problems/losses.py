"""What a regression scores: a named metric or the user's own loss, and the loss that fitting lowers."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError, check_choice
from ..language.builtin import Value
from ..language.language import Operation
from ..primitives import probes
from ..primitives.formula import Formula
from ..primitives.operand import FLOAT
from ..primitives.paths import trace
from .errors import METRICS, Metric, absolute_error, logistic_loss

CLASSIFYING = ("accuracy", "log_loss")


class Objective(NamedTuple):
    """The `metric` that scores a regression, and the loss that its constants are fitted to.

    That is `smooth(wanted, predicted)`, or the squared error if None; without `has_slopes`, only a stand-in.
    `by_numpy(wanted, predicted)`, on `(columns, rows)`, computes a loss that is not pointwise.
    """

    metric: Metric
    smooth: Formula | None = None
    by_numpy: Callable[[Any, Any], Any] | None = None
    has_slopes: bool = True


@functools.cache
def smooth_form(loss: Callable[..., Value]) -> Formula:
    traced = trace(lambda wanted, value: loss(value, wanted, 1.0), [FLOAT] * 2, columns=True)
    assert traced
    return traced.formula()


@functools.lru_cache(maxsize=64)
def _own_metric(formula: Formula) -> Metric:
    def loss(value: Value, wanted: Value, scale: Value) -> Value:
        error, raised, _ = formula(wanted, value)
        # The last term is NaN for a value that is, which the user's comparisons may have lost.
        return (error if raised is None else np.where(raised, np.nan, error)) + (value - value)

    return Metric(loss, 0)


def _traced(function: Callable[..., Any]) -> Formula | None:
    """Return the loss's formula, if it has one that gives the function's own values."""
    operation, kinds = Operation("loss", function, (object, object)), [FLOAT] * 2
    for columns in (True, False):
        if (traced := trace(function, kinds, columns)) and (formula := traced.formula()).unsure is None:
            sample = probes.sample(kinds, probes.values_to_try(formula))
            with np.errstate(all="ignore"):
                if probes.agrees(operation, formula, sample, columns):
                    return formula
    return None


def _on_users_shapes(function: Callable[..., Any], wanted: NDArray[Any], predicted: NDArray[Any]) -> Any:
    arguments = [each[0] if len(each) == 1 else each.T for each in (wanted, predicted)]
    losses = np.asarray(function(*arguments), float)
    if losses.ndim and losses.shape not in (arguments[0].shape, wanted.shape[1:]):
        raise InputError(f"the loss gave shape {losses.shape}; give one number, or one for each row")
    return losses.mean(axis=1) if losses.ndim == 2 else losses


def _wrong_class(wanted: NDArray[Any], scores: NDArray[Any]) -> Any:
    return 1 - np.take_along_axis(wanted, scores.argmax(axis=0)[None], 0)[0]


def _cross_entropy(wanted: NDArray[Any], scores: NDArray[Any]) -> Any:
    scores = scores - scores.max(axis=0)
    return np.log(np.exp(scores).sum(axis=0)) - (wanted * scores).sum(axis=0)


def as_classes(metric: str, wanted: NDArray[Any]) -> tuple[NDArray[Any], bool]:
    """Return y as columns of 0 and 1, and whether they are one for each of more than two classes."""
    if np.isin(wanted, (0, 1)).all():
        return wanted, False
    labels = np.unique(wanted)
    if metric == "wrong_bits":
        raise InputError("wrong_bits needs y to hold only 0 and 1; use another metric for other values")
    if len(wanted) > 1 or len(labels) < 3 or (labels != np.arange(len(labels))).any():
        raise InputError(
            f"{metric} needs y to hold 0 and 1, or to be one column of the classes 0, 1, 2 and so on; "
            "number them with np.unique(y, return_inverse=True)[1]"
        )
    return (wanted == labels[:, None]).astype(float), True


def objective_of(metric: str, loss: Callable[..., Any] | None, has_classes: bool) -> Objective:
    if loss is not None:
        if not callable(loss):
            raise InputError(f"loss is {loss!r}; give a function of (y_true, y_pred), or name a metric")
        if formula := _traced(loss):
            return Objective(_own_metric(formula), formula)
        in_python = functools.partial(_on_users_shapes, loss)
        return Objective(METRICS["mae"]._replace(power=0), None, in_python, has_slopes=False)
    check_choice("metric", metric, METRICS)
    if metric in CLASSIFYING:
        by_numpy = (_wrong_class if metric == "accuracy" else _cross_entropy) if has_classes else None
        return Objective(METRICS[metric], smooth_form(logistic_loss), by_numpy)
    return Objective(METRICS[metric], smooth_form(absolute_error) if metric == "mae" else None)
