"""Functions, items and outcomes as bytes, so that no pickle and no error can end a SCOOP worker."""

import hashlib
import io
import marshal
import pickle
import socket
import traceback
import types
from collections.abc import Callable
from typing import Any, NamedTuple

from .. import portable
from .place import here


class WorkerError(RuntimeError):
    """A task failed on a worker. As the cause of another error, it holds the worker's traceback."""


class Function(NamedTuple):
    key: bytes
    steps: bytes
    # Whether the steps are a `pickled_call`, whose result a worker keeps. Other functions are unpickled for
    # each task, so that one that changes itself gives the same results on any number of workers.
    lasting: bool


class Reply(NamedTuple):
    value: bytes | None  # the result, or else the error if that could be pickled
    summary: str = ""
    trace: str = ""


class _TaskPickler(portable._Pickler):
    def reducer_override(self, obj: object) -> Any:
        # cloudpickle drops a function's file name, which a traceback needs. Format 2 has no shared
        # references, so the same code always gives the same bytes.
        if isinstance(obj, types.CodeType):
            return marshal.loads, (marshal.dumps(obj, 2),)
        return super().reducer_override(obj)


def pack(value: object) -> bytes:
    file = io.BytesIO()
    _TaskPickler(file).dump(value)
    return file.getvalue()


def pack_function(function: Callable[[Any], Any]) -> Function:
    # A problem's scorer has been pickled and hashed once and for all.
    if hasattr(type(function), "sealed"):
        return Function(*function.sealed, lasting=True)  # type: ignore[attr-defined, misc]
    steps = pack(function)
    return Function(hashlib.sha256(steps).digest(), steps, lasting=False)


def perform(function: Function, item: bytes) -> Reply:
    try:
        if here.import_error:
            raise here.import_error
        call = (portable.built_from if function.lasting else pickle.loads)(function.steps)
        return Reply(pack(call(pickle.loads(item))))
    except BaseException as error:
        summary = f"{type(error).__name__}: {error}"
        trace = f"on {socket.gethostname()}:\n{traceback.format_exc().rstrip()}"
        try:
            return Reply(pack(error), summary, trace)
        except Exception:
            return Reply(None, summary, trace)


def perform_remembered(function: Function, keep: list[bytes], item: bytes) -> Reply:
    """Perform a task whose function comes without its steps if they were sent before."""
    steps = function.steps or here.functions[function.key]
    here.functions = {key: kept for key, kept in here.functions.items() if key in keep}
    here.functions[function.key] = steps
    return perform(function._replace(steps=steps), item)


def result_of(outcome: Reply) -> Any:
    """Return the task's result, or raise its error."""
    if not outcome.summary:
        return pickle.loads(outcome.value or b"")
    try:
        error = pickle.loads(outcome.value or b"")
    except Exception:
        error = WorkerError(outcome.summary)
    raise error from WorkerError(outcome.trace)
