"""Random values and plain shapes, one for each picture of a batch. Tensors are [picture, channel, y, x]."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

SIDE = 192


def uniform(low: float, high: float, *shape: int) -> Tensor:
    return torch.empty(shape).uniform_(low, high)


def log_uniform(low: float, high: float, *shape: int) -> Tensor:
    return uniform(math.log(low), math.log(high), *shape).exp()


def rotated(x: Tensor, y: Tensor, angle: Tensor) -> tuple[Tensor, Tensor]:
    return x * angle.cos() + y * angle.sin(), y * angle.cos() - x * angle.sin()


def cover_of(depth: Tensor) -> Tensor:
    """The share of a pixel that a shape covers, from how far inside the shape the pixel lies."""
    return (depth + 0.5).clamp(0, 1)


class Batch:
    def __init__(self, count: int) -> None:
        self.count = count
        self.x = (torch.arange(SIDE) + 0.5).view(1, 1, 1, SIDE)
        self.y = self.x.transpose(2, 3)

    def value(self, low: float, high: float, channels: int = 1) -> Tensor:
        return uniform(low, high, self.count, channels, 1, 1)

    def scale(self, low: float, high: float) -> Tensor:
        return log_uniform(low, high, self.count, 1, 1, 1)

    def chance(self, share: float) -> Tensor:
        return (self.value(0, 1) < share).float()

    def colour(self, low: float, high: float) -> Tensor:
        tint = self.value(0, 1, 3)
        return self.value(low, high) * torch.lerp(torch.ones_like(tint), tint / tint.amax(1, True), self.value(0, 1))

    def clouds(self, cells: int, channels: int = 1) -> Tensor:
        return F.interpolate(uniform(-1, 1, self.count, channels, cells, cells), size=SIDE, mode="bilinear")

    def turned(self, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
        return rotated(x, y, self.value(0, 2 * math.pi))

    def angle(self, upright: float) -> Tensor:
        """Any angle, or for a share of the pictures one near zero."""
        return torch.lerp(self.value(-math.pi, math.pi), self.value(-0.1, 0.1), self.chance(upright))

    def pattern(self) -> Tensor:
        """Stripes or checks of 0 and 1."""
        u, v = self.turned(self.x, self.y)
        period = self.scale(1, 14)
        return ((u / period).sin() * (v / period * self.chance(0.5)).cos() * 3 + 0.5).clamp(0, 1)

    def sphere_shading(self, x: Tensor, y: Tensor, radius: Tensor) -> Tensor:
        u, v = (self.x - x) / radius, (self.y - y) / radius
        facing = (1 - u * u - v * v).clamp(min=0).sqrt() + u * self.value(-0.5, 0.5) + v * self.value(-0.5, 0.5)
        return torch.lerp(torch.ones_like(facing), facing.clamp(0, 1.1), self.value(0.2, 0.8))

    def view_of(self, bank: Tensor, x: Tensor, y: Tensor, side: Tensor, angle: Tensor, outside: str) -> Tensor:
        """A random picture of the bank, `side` pixels wide and centred on a point. `outside` is a padding mode."""
        u, v = rotated((self.x - x) * 2 / side, (self.y - y) * 2 / side, angle)
        chosen = bank[torch.randint(len(bank), (self.count,))] / 255
        return F.grid_sample(chosen, torch.stack([u[:, 0], v[:, 0]], 3), padding_mode=outside, align_corners=False)
