"""The published pipeline's cost: its network at full size, then Open3D's Poisson at depth 8 on 12 maps.

Its fusion and fitting are left out, which favours it.
"""

import open3d
import torch

from ..engine.data import Sketch
from ..engine.network.paper import PaperNetwork
from ..engine.network.predict import predict_maps
from ..engine.sketches.drawing import prepare
from ..training.rays import Caster
from .cases import Case
from .timing import median, seconds

#: The paper's maps give about 60,000 to 100,000 points, which needs this much room round a shape.
WINDOW = 1.3


def time_network(case: Case, repeats: int) -> float:
    """Random weights take as long as trained ones."""
    torch.manual_seed(0)
    network, drawing = PaperNetwork().eval(), prepare({"front": Sketch(case.images["front"])})
    predict_maps(network, drawing)
    return median(lambda: predict_maps(network, drawing), repeats)


def time_poisson(case: Case) -> float:
    caster = Caster(case.mesh)
    points = caster.maps(WINDOW * caster.radius).points()
    cloud = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points.positions))
    cloud.normals = open3d.utility.Vector3dVector(points.normals.astype(float))
    return seconds(lambda: open3d.geometry.TriangleMesh.create_from_point_cloud_poisson(cloud, depth=8))
