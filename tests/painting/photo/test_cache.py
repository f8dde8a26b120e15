import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import photo

import deap_cgp_npr as cgp
from deap_cgp_npr.painting.photo import cache
from deap_cgp_npr.painting.photo.analysis import Analysis


def test_the_least_recently_used_of_all_photos_go_past_the_budget(monkeypatch):
    monkeypatch.setattr(cache, "BUDGET", 4000)
    monkeypatch.setattr(cache, "_caches", weakref.WeakSet())
    photos, made = {"a": cache.Cache(), "b": cache.Cache()}, []
    for key in ("a1", "b1", "a2", "b2", "a1", "b3", "a1", "a2", "b2", "b3", "b1"):
        photos[key[0]].get(key, lambda key=key: made.append(key) or {"parts": [np.zeros(50), np.zeros(75)]})
    assert made == ["a1", "b1", "a2", "b2", "b3", "b1"]


def test_an_analysis_counts_as_it_grows():
    analysis = Analysis(photo(), 60)
    before = analysis.nbytes
    assert analysis.lab.nbytes == analysis.nbytes - before


def test_threads_wait_for_one_making_and_a_failure_is_not_kept():
    own, made, together = cache.Cache(), [], threading.Barrier(4)
    with pytest.raises(ZeroDivisionError):
        own.get("key", lambda: 1 / 0)

    def ask(_):
        together.wait()
        return own.get("key", lambda: threading.Event().wait(0.05) or made.append(1) or object())

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(ask, range(4)))) == len(made) == 1


@pytest.mark.parametrize("name", ["oil", "watercolor", "ink"])
def test_what_was_prepared_ends_with_the_photo_at_once(name):
    style = cgp.Style.load(name).changed(size=40)
    style.easel(photo())
    gc.disable()
    try:
        easel = style.easel(photo())
        terminals = weakref.ref(easel.terminals)
        del easel
        assert terminals() is None
    finally:
        gc.enable()
