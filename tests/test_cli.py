"""The `orthosketch` command."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import trimesh
from orthosketch import cli
from paper import EXAMPLES, drawn, example
from PIL import Image


def orthosketch(*arguments):
    command = Path(sys.executable).with_name("orthosketch")
    return subprocess.run([command, *map(str, arguments)], capture_output=True, text=True)


@pytest.mark.parametrize("suffix", ["ply", "OBJ", "stl", "glb"])
def test_reconstruct_writes_a_closed_mesh(suffix, tmp_path, monkeypatch):
    output = tmp_path / f"a pig.{suffix}"
    monkeypatch.setattr(
        sys, "argv", ["orthosketch", "reconstruct", "--sheet", str(EXAMPLES / "sheet.png"), "-o", str(output)]
    )
    cli.main()
    mesh = trimesh.load_mesh(output)
    assert mesh.is_volume
    assert mesh.extents == pytest.approx((1.06, 1.43, 2) if suffix == "glb" else (1.06, 2, 1.43), abs=0.04)


def test_a_bad_sketch_gets_one_sentence_and_leaves_the_output_alone(tmp_path):
    blank, output = tmp_path / "blank.png", tmp_path / "out.ply"
    drawn().save(blank)
    output.write_text("earlier work")
    run = orthosketch("reconstruct", "--front", example("pig")["front"], "--top", blank, "-o", output)
    assert (run.returncode, run.stderr) == (1, f"The top sketch {blank} is blank.\n")
    assert output.read_text() == "earlier work"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "out.ply"], "There is no sketch"),
        (["--front", "f.png", "-o", "out.fbx"], "must end in .ply"),
        (["--front", "f.png", "-o", "nowhere/out.ply"], "folder nowhere does not exist"),
        (["--front", example("pig")["front"], "--model", __file__, "-o", "out.ply"], "not an Orthosketch model"),
    ],
)
def test_other_mistakes_get_one_sentence(arguments, message):
    run = orthosketch("reconstruct", *arguments)
    assert run.returncode == 1
    assert message in run.stderr
    assert run.stderr.count("\n") == 1


def test_a_folder_of_sets_goes_on_past_a_bad_one_and_saves_maps_and_previews(tmp_path):
    sets, out = tmp_path / "sets", tmp_path / "out"
    shutil.copytree(EXAMPLES / "pig", sets / "farm/pig v1.2")
    shutil.copy(example("chair")["side"], sets / "Stuhl für zwei_Side.PNG")
    drawn().save(sets / "blank-front.png")
    run = orthosketch("reconstruct", sets, "-o", out, "--format=obj", "--faces=2000", "--maps", "--preview")
    assert run.returncode == 1
    assert "blank-front.png is blank" in run.stderr
    assert run.stderr.endswith("1 of 3 sets failed.\n")
    for name in ("farm/pig v1.2", "Stuhl für zwei"):
        assert 1900 < len(trimesh.load_mesh(out / f"{name}.obj").faces) <= 2000
        with np.load(out / f"{name}.maps.npz") as maps:
            assert len(maps["depth"]) == len(maps["cameras"]) == 12
        assert all(np.asarray(Image.open(out / f"{name}.{kind}.png")).std() > 10 for kind in ("maps", "preview"))
