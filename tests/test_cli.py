"""The `orthosketch` command."""

import subprocess
import sys
from pathlib import Path

import pytest
import trimesh
from orthosketch import cli
from paper import EXAMPLES, drawn, example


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
