"""The worker reuses its last work, which must never show in the result."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from orthosketch.engine import Sketch, pipeline, reconstruct
from orthosketch.engine.data import Options, SnapOptions
from orthosketch.engine.network.field import Field
from orthosketch.engine.worker import jobs
from paper import box, hat


def views(error=0.07, marks=()):
    window = box(0.1, 0.1, (0, 0.2))
    return {"front": Sketch(strokes=(*hat(0), window), marks=marks), "side": Sketch(strokes=tuple(hat(error)))}


def ask(job, sketches, options, **more):
    return jobs.run(job, progress=lambda _: None, model=None, sketches=sketches, options=options, **more)


click = partial(ask, "reconstruct")


def test_a_click_goes_on_from_the_survey_and_another_budget_needs_no_network(monkeypatch):
    ask("survey", views(), Options())
    monkeypatch.setattr(pipeline, "predict_cells", None)
    dense = click(views(), Options())
    monkeypatch.setattr(Field, "query", None)
    assert len(click(views(), Options(faces=500)).faces) <= 500 < len(dense.faces)


def test_a_click_goes_on_from_a_run_ahead(monkeypatch):
    sketches = views(0.06)
    ask("foresee", sketches, Options())
    with monkeypatch.context() as patch:
        patch.setattr(Field, "query", None)
        ahead = click(sketches, Options())
    assert np.array_equal(ahead.vertices, reconstruct(**sketches).vertices)


@pytest.mark.parametrize("line_up", [True, False])
def test_a_snap_reads_the_sketches_as_the_click_before_it_did(line_up, monkeypatch):
    options = Options(line_up=line_up)
    mesh = click(views(), options)
    monkeypatch.setattr(pipeline, "predict_cells", None)
    assert ask("snap", views(), options, mesh=mesh, manner=SnapOptions()).faces is mesh.faces


@pytest.mark.parametrize(
    ("sketches", "change"),
    [
        (views(0.05), {}),
        (views(marks=((0, 0.2, True),)), {}),
        (views(), {"line_up": False}),
        (views(), {"symmetry": False}),
    ],
)
def test_a_change_after_a_click_gives_what_a_first_click_would(sketches, change):
    before = click(views(), Options())
    after = click(sketches, replace(Options(), **change))
    assert not np.array_equal(after.vertices, before.vertices)
    assert np.array_equal(after.vertices, reconstruct(**sketches, **change).vertices)
