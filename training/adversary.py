"""The conditional adversarial term: a critic tells predicted maps from true ones, given what they were made from."""

import torch
from torch import Tensor, nn
from torch.func import functional_call
from torch.nn import functional

from ..engine.network.layers import channels_last


class Critic(nn.Sequential):
    """Judges each patch of a view's masked depth and normals, beside `channels` of its input."""

    def __init__(self, channels: int, width: int = 32) -> None:
        super().__init__()
        for before, after in ((channels + 4, width), (width, 2 * width), (2 * width, 4 * width)):
            self.extend([nn.Conv2d(before, after, 4, 2, 1), nn.LeakyReLU(0.2)])
        self.append(nn.Conv2d(4 * width, 1, 1))
        channels_last(self)

    def losses(
        self, given: Tensor, maps: tuple[Tensor, Tensor, Tensor], truth: Tensor, weight: float
    ) -> dict[str, Tensor]:
        """One term that trains only the critic, and one that trains only what predicted `maps`."""
        depth, normals, logits = maps
        predicted = torch.cat([depth[..., None], normals], dim=-1) * logits.sigmoid()[..., None]
        fake, real = (
            torch.cat([given, pictures.movedim(-1, 1)], dim=1)
            for pictures in (predicted, truth[..., :4] * truth[..., 4:])
        )
        frozen = {name: value.detach() for name, value in self.named_parameters()}
        return {
            "critic": (functional.softplus(-self(real)) + functional.softplus(self(fake.detach()))).float().mean(),
            "adversarial": weight * functional.softplus(-functional_call(self, frozen, fake)).float().mean(),
        }
