"""Run the network on a drawing."""

from functools import lru_cache

import torch
from scipy.special import expit, logit
from torch import Tensor
from torch.nn import functional

from ..data import Maps, Points
from ..frame import CAMERAS, VIEWS, Array
from ..sketches.drawing import Drawing
from ..sketches.rims import describe
from ..threads import in_parallel
from .decoder import STRIDE
from .features import SketchBatch
from .field import Encoding
from .grid import Grid
from .guessing import completed
from .inflation import inflate
from .judge import Graphs
from .layers import double
from .model import FieldNetwork, Network
from .paper import PAPER_RADIUS
from .shape import Shape
from .tracing import CLEARANCE, TRACED, trace
from .unseen import unseen_points
from .volume import LEVELS, Levels, evaluate

#: Beside the judge, the field is taken to be wrong about a cell at least this often.
LEAST_DOUBT = 0.0025


def _batch(network: Network, drawing: Drawing) -> SketchBatch:
    return SketchBatch.of(drawing.canvas, next(network.parameters()).device)


@lru_cache(maxsize=2)
def _encoded(network: FieldNetwork, drawing: Drawing) -> Encoding:
    """Remembered, since both the holes and the shape need it."""
    return network.field.encode(_batch(network, drawing))


#: Remembered, since a stroke in one view leaves the others' figures as they were.
_described = lru_cache(maxsize=6)(describe)


def _silhouettes(network: Network, drawing: Drawing) -> Array:
    """For each sketch view (3, n, n), the probability that a ray through a pixel meets the shape."""
    if not isinstance(network, FieldNetwork):
        return (drawing.canvas[1] < 0).astype(float)
    encoding = _encoded(network, drawing)
    odds, cells = double(encoding.silhouettes.sigmoid())[0], encoding.cells
    # A cell reaches into the lines round it, since it is larger in the figure, whose lines are finer.
    known = odds.new_zeros(2, odds.numel())
    known[0, cells.pixels], known[1, cells.pixels] = encoding.cell_logits().sigmoid()[cells.owners], 1
    known = known.view(2, *odds.shape)
    total, weight = known + 0.01 * functional.avg_pool2d(known, 3, 1, 1)
    return torch.where(weight > 0, total / weight, odds).cpu().numpy()


@torch.inference_mode()
def predict_cells(network: Network, drawing: Drawing) -> dict[str, Array]:
    """For each drawn view, the probability that each of its figure's cells is solid."""
    pictures, figures = dict(zip(VIEWS, _silhouettes(network, drawing), strict=True)), drawing.figures
    solid = {view: figure.cell_means(drawing.onto_figure(view, pictures[view])) for view, figure in figures.items()}
    views = [view for view, figure in figures.items() if figure.pen_px and figure.cells.any()]
    if not (isinstance(network, FieldNetwork) and views and (say := float(network.judge.say))):
        return solid
    graphs = in_parallel(_described, [figures[view] for view in views], views)
    opinions = network.judge(Graphs.of([graphs], network.judge.say.device)).cpu()
    for view, graph, opinion in zip(views, graphs, opinions.split([len(g.areas) for g in graphs]), strict=True):
        first = logit(solid[view][graph.numbers].clip(LEAST_DOUBT, 1 - LEAST_DOUBT))
        solid[view][graph.numbers] = expit((1 - say) * first + say * opinion.numpy())
    return solid


def _window(traced: Tensor) -> tuple[slice, slice]:
    """The rows and columns of traced pictures that hold anything, rounded up for the decoder."""
    seen = (traced[:, TRACED].amax(dim=0) > 0).cpu()
    spans = []
    for axis in (1, 0):
        used = seen.any(dim=axis).nonzero()
        first, last = (int(used[0]), int(used[-1])) if len(used) else (0, 0)
        length = min(-(-(last - first + 5) // STRIDE) * STRIDE, len(seen))
        start = min(max(first - 2, 0), len(seen) - length)
        spans.append(slice(start, start + length))
    return spans[0], spans[1]


def _grid(network: FieldNetwork, drawing: Drawing, symmetric: bool, levels: Levels = LEVELS) -> Grid:
    # The pass that found the holes will do to guess a third view. In a lone view, a hole makes a ball a ring.
    lone = len(drawing.figures) == 1
    sketches, first = _batch(network, drawing), _encoded(network, drawing if lone else drawing.without_holes or drawing)
    encoding = completed(network.field, sketches, first, symmetric)
    if encoding is None:
        return inflate(sketches.outline[0], sketches.drawn[0], levels[-1][0])
    if encoding is first:
        shape = Shape(network.field, _encoded(network, drawing))
    else:
        shape = Shape(network.field, encoding, None if lone else first)
    return evaluate(shape, sketches, symmetric, levels)


def _channels(network: FieldNetwork, drawing: Drawing, symmetric: bool) -> tuple[Tensor, float, Points | None]:
    grid = _grid(network, drawing, symmetric)
    traced, radius = trace(grid, _batch(network, drawing), list(range(len(CAMERAS))))
    rows, columns = _window(traced)
    parts = [network.decoder(views) for views in traced[:, :, rows, columns].split(4 if traced.is_cpu else 12)]
    depth, normals, logits = (torch.cat(part) for part in zip(*parts, strict=True))
    # The decoder would erase a thin part that it suspects is misplaced, but a wing a little off beats no wing.
    # So where the field was hit, its doubt only lowers the pixel's weight in fusion.
    hit = (traced[:, TRACED, rows, columns] > 0) & (traced[:, CLEARANCE, rows, columns] == 0)
    logits = torch.where(hit, logits.clamp(min=0.1), logits)
    channels = traced.new_zeros(len(CAMERAS), *traced.shape[2:], 5)
    channels[:, rows, columns] = torch.cat([depth[..., None], normals, logits.sigmoid()[..., None]], dim=-1)
    return channels, radius, unseen_points(grid, traced, radius)


@torch.inference_mode()
def predict_maps(network: Network, drawing: Drawing, symmetric: bool = False) -> Maps:
    """Depth, normal and foreground maps of the 12 views."""
    if isinstance(network, FieldNetwork):
        channels, radius, unseen = _channels(network, drawing, symmetric)
    else:
        depth, normals, logits = network(_batch(network, drawing), list(range(len(CAMERAS))))
        channels = torch.cat([depth[..., None], normals, logits.sigmoid()[..., None]], dim=-1)[0]
        radius, unseen = PAPER_RADIUS, None
    maps = channels.cpu().numpy()
    return Maps(maps[..., 0], maps[..., 1:4], maps[..., 4], radius, unseen)


@torch.inference_mode()
def predict_coarse_grid(network: FieldNetwork, drawing: Drawing, symmetric: bool) -> Grid:
    """The field alone, at half the resolution."""
    return _grid(network, drawing, symmetric, LEVELS[:-1])
