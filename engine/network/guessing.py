"""Fill in a missing view with the outline that the network expects there.

Left to itself, the field blends all the shapes that the drawn views allow, which comes out ragged. Given one likely
outline, it answers with one shape.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..frame import CANVAS_PITCH, CANVAS_PX, GRID_AXIS, OUTLINE_REACH, VIEWS, Array
from ..sketches import raster
from ..sketches.straightening import straighten
from ..symmetry import lopsidedness
from .features import SketchBatch
from .field import Encoding, Field

#: The odds are cut at one of these levels. Those within about this much of a level count against it ...
CUTS, CUT_WIDTH = np.linspace(0.2, 0.8, 13), 0.08
#: ... and more so by this factor of its squared distance from a half.
EVEN_ODDS_FAVOURED = 6
#: A spot is also filled if it has this share of the best odds along a drawn ray. Else a wing that could be in
#: several places would be in none.
NEARLY_BEST = 0.6
#: The blur before and after the cut, in pixels of the odds.
BLURS_PX = (1.0, 0.6)
#: The outline is found at this many times the canvas's resolution. Its line reaches so many canvas pixels each way.
FINER, LINE_REACH_PX = 2, 1.15
#: It is made of lines and arcs, from which the cut may scatter by this many of those finer pixels.
SCATTER_PX = 10
#: That takes away no spot with this share of the best odds along a drawn ray, or a drawn tip would be cut off.
VERY_BEST = 0.85
#: A lone view serves as its neighbour too, as a vase's does, if it overlaps the likeliest outline there by this share
#: and strays no further than this from its mirror image, in shape units.
ALIKE, LOPSIDED = 0.8, 0.1
#: A plan is made the same in front as behind if the side view strays no further than this, and if that changes no more
#: than this share of its odds. A wing that only an inner line places would otherwise be doubled.
EVEN, EVENED = 0.05, 0.04
#: A third view is not filled in if the network expects to be wrong about less than this share of it. A bare outline
#: would only deny the lines inside it, such as a bowl's rim.
SURE = 0.05
#: Two missing views cannot be told if it expects to be wrong about more than this share of them.
GUESSWORK = 0.2


def _along(slot: int) -> int:
    return GRID_AXIS[VIEWS[slot]]


def _share_of_best(odds: Tensor, slot: int, sketches: SketchBatch) -> Tensor:
    """For each spot of view `slot`, the most that its `odds` are of the best along a drawn ray."""
    drawn = sketches.drawn[0].nonzero()[:, 0].tolist()
    filled = functional.max_pool2d(-sketches.outline[0], 2) > 0
    volume = odds.unsqueeze(_along(slot))
    for other in drawn:
        volume = volume * filled[other].unsqueeze(_along(other))
    shares = [(volume / volume.amax(_along(k), keepdim=True).clamp(min=1e-4)).amax(_along(slot)) for k in drawn]
    return torch.stack(shares).amax(dim=0)


def _clearest_cut(odds: Array) -> float:
    """The level that the fewest `odds` are near. A plan that may be round or square then comes out as one of them."""
    near = np.exp(-np.square((odds[(odds > 0.01) & (odds < 0.99)] - CUTS[:, None]) / CUT_WIDTH)).sum(axis=1)
    return float(CUTS[(near * (1 + EVEN_ODDS_FAVOURED * (CUTS - 0.5) ** 2)).argmin()])


def likeliest_outline(sketches: SketchBatch, slot: int, odds: Tensor, symmetric: bool) -> Tensor:
    """The signed distance for view `slot` that fits one set of `sketches`, given the `odds` of its silhouette."""
    if symmetric and VIEWS[slot] != "side":
        odds = (odds + odds.flip(1)) / 2
    if VIEWS[slot] == "top" and lopsidedness(sketches.outline[0, VIEWS.index("side")].cpu().numpy()) < EVEN:
        even = (odds + odds.flip(0)) / 2
        odds = even if (even - odds).abs().sum() < EVENED * odds.sum() else odds
    smooth = raster.blur(odds.cpu().numpy(), BLURS_PX[0])
    share = _share_of_best(odds.new_tensor(smooth), slot, sketches).cpu().numpy()
    margin = raster.blur(np.maximum(smooth - _clearest_cut(smooth), share - NEARLY_BEST), BLURS_PX[1])
    margin, share = (raster.resize(picture, (FINER * CANVAS_PX,) * 2) for picture in (margin, share))
    straight = straighten(margin > 0, SCATTER_PX, margin)[0] > 0
    fine = raster.signed_distance(straight | ((margin > 0) & (share > VERY_BEST)), 1.0)
    return odds.new_tensor(raster.resize(fine, (CANVAS_PX,) * 2) * CANVAS_PITCH / FINER)


def _in_doubt(odds: Tensor, share: float) -> bool:
    """Whether the network expects to be wrong about more than a `share` of the silhouettes with these `odds`."""
    return bool(torch.minimum(odds, 1 - odds).sum() > share * odds.sum())


def _alike_from_both_sides(drawn: Tensor, likeliest: Tensor) -> bool:
    """Whether an outline that is `drawn` from the front or the side is a better guess than the other's `likeliest`."""
    both, either = ((join(drawn, likeliest) < 0).sum() for join in (torch.maximum, torch.minimum))
    return bool(lopsidedness(drawn.cpu().numpy()) < LOPSIDED and both > ALIKE * either)


def _with_outline(sketches: SketchBatch, slot: int, outline: Tensor) -> SketchBatch:
    ink, outlines, drawn = (part.clone() for part in (sketches.ink, sketches.outline, sketches.drawn))
    ink[0, slot] = (LINE_REACH_PX - outline.abs() / CANVAS_PITCH).clamp(0, 1)
    outlines[0, slot], drawn[0, slot] = outline.clamp(-OUTLINE_REACH, OUTLINE_REACH), True
    return SketchBatch(ink, outlines, drawn)


def completed(field: Field, sketches: SketchBatch, encoding: Encoding, symmetric: bool) -> Encoding | None:
    """The `encoding` of one set of `sketches` once the missing views are filled in, or None if they cannot be told."""
    for slot in (~sketches.drawn[0]).nonzero()[:, 0].tolist():
        drawn, odds = sketches.drawn[0], encoding.silhouettes[0].sigmoid()
        lone = drawn.sum() == 1
        if not lone and not _in_doubt(odds[slot], SURE):
            break
        outline = likeliest_outline(sketches, slot, odds[slot], symmetric)
        if lone and not drawn[VIEWS.index("top")] and _alike_from_both_sides(sketches.outline[0, drawn][0], outline):
            outline = sketches.outline[0, drawn][0]
        elif lone and _in_doubt(odds[~drawn], GUESSWORK):
            return None
        sketches = _with_outline(sketches, slot, outline)
        encoding = field.encode(sketches)
    return encoding
