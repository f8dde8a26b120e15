import numpy as np

from deap_cgp_npr.painting.marks.shape import _slab, is_sketched, sketched_span


def test_a_sketched_stroke_lies_within_its_spans(monkeypatch):
    monkeypatch.setattr("deap_cgp_npr.painting.marks.shape._slab", _slab.py_func)
    random, places = np.random.default_rng(0), np.linspace(-1.5, 1.5, 61)
    for angle in (0, np.pi / 2, np.pi, *random.uniform(0, 7, 30)):
        stroke = np.cos(angle), np.sin(angle), random.uniform(-0.25, 0.25), random.uniform(0.3, 2)
        covered = [places[is_sketched.py_func(places, dy, *stroke)] for dy in places]
        assert sum(map(len, covered)) > 50
        for dy, row in zip(places, covered, strict=True):
            left, right = sketched_span.py_func(dy, *stroke)
            assert ((left < row) & (row < right)).all()
