"""Generates training pictures of balls and cards on a floor, under projected light, in batches on the GPU.

A picture is albedo times light. Props replace the albedo and cast shadows; the projector only adds light. That
difference is what lets the network tell a ball from a projected picture of one.
"""

import math
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

SIDE = 192
CLASSES = ("ball", "card")
PROPS = 6


@dataclass
class Labels:
    """For each picture, one row for each of its PROPS places."""

    kind: Tensor
    corners: Tensor  # Clockwise. A ball has those of its box.
    owner: Tensor  # For each pixel, the prop that is seen there, or -1.


def uniform(low: float, high: float, *shape: int) -> Tensor:
    return torch.empty(shape).uniform_(low, high)


def log_uniform(low: float, high: float, *shape: int) -> Tensor:
    return uniform(math.log(low), math.log(high), *shape).exp()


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
        angle = self.value(0, 2 * math.pi)
        return x * angle.cos() + y * angle.sin(), y * angle.cos() - x * angle.sin()

    def pattern(self) -> Tensor:
        """Stripes or checks of 0 and 1."""
        u, v = self.turned(self.x, self.y)
        period = self.scale(1, 14)
        return ((u / period).sin() * (v / period * self.chance(0.5)).cos() * 3 + 0.5).clamp(0, 1)

    def floor(self) -> Tensor:
        """Boards or tiles, with grain and stains."""
        u, v = self.turned(self.x, self.y)
        u, v = u / self.scale(18, 120), v / self.scale(30, 400)
        boards = ((u.floor() * 12.9 + v.floor() * 78.2).sin() * 437.5).frac() * self.value(0, 0.2)
        joints = (torch.minimum(u - u.floor(), v - v.floor()) < self.value(-0.03, 0.05)) * self.value(-0.6, 0.2)
        grain = self.clouds(96) * self.value(0, 0.3) + self.clouds(24) * self.value(0, 0.2)
        stains = self.clouds(5, 3) * self.value(0, 0.15) + self.pattern() * self.chance(0.1) * self.value(-0.4, 0.4)
        return self.colour(0.04, 0.5) * (1 + boards + joints + grain + stains).clamp(min=0.1)

    def capsule(self, x: Tensor, y: Tensor) -> Tensor:
        """The cover of a limb-like shape that starts at a point."""
        u, v = self.turned(self.x - x, self.y - y)
        radius = self.scale(2.5, 20)
        along = u - torch.minimum(u.clamp(min=0), radius * self.value(2, 9))
        return (radius - along.hypot(v) + 0.5).clamp(0, 1)

    def card_corners(self, x: Tensor, y: Tensor) -> Tensor:
        half = log_uniform(11, 55, self.count, 1, 1) * uniform(0.65, 1.15, self.count, 1, 2)
        square = torch.tensor([[-1.0, -1], [1, -1], [1, 1], [-1, 1]])
        flat = (square + uniform(-0.1, 0.1, self.count, 4, 2)) * half
        return torch.stack(self.turned(flat[:, None, :, :1], flat[:, None, :, 1:]), -1).view(-1, 4, 2) + torch.cat(
            [x, y], 1
        ).view(-1, 1, 2)

    def depth_in(self, corners: Tensor, x: Tensor, y: Tensor) -> Tensor:
        """How far each pixel is inside a clockwise quadrilateral."""
        along = F.normalize(corners.roll(-1, 1) - corners, dim=2)[..., None, None]
        start = corners[..., None, None]
        return ((y - start[:, :, 1]) * along[:, :, 0] - (x - start[:, :, 0]) * along[:, :, 1]).amin(1, True)

    def sphere_shading(self, x: Tensor, y: Tensor, radius: Tensor) -> Tensor:
        u, v = (self.x - x) / radius, (self.y - y) / radius
        facing = (1 - u * u - v * v).clamp(min=0).sqrt() + u * self.value(-0.5, 0.5) + v * self.value(-0.5, 0.5)
        return torch.lerp(torch.ones_like(facing), facing.clamp(0, 1.1), self.value(0.2, 0.8))

    def content(self, x: Tensor, y: Tensor, radius: Tensor) -> Tensor:
        """Projected light: a soft pool, a patterned one, or the sharp picture of a ball."""
        sharp = self.chance(0.4)
        radius = radius * torch.lerp(self.value(1, 2.4), self.value(0.8, 1.8), sharp)
        edge = torch.lerp(radius * self.value(0.15, 0.6), torch.ones_like(radius), sharp)
        distance = (self.x - x).hypot((self.y - y) * torch.lerp(self.value(0.7, 1.4), self.value(0.95, 1.05), sharp))
        look = torch.lerp(self.colour(0.5, 1), self.colour(0, 1), self.pattern() * self.chance(0.25))
        shading = torch.lerp(torch.ones_like(distance), self.sphere_shading(x, y, radius), sharp * self.chance(0.7))
        return ((radius - distance) / edge).clamp(0, 1) * look * shading

    def photograph(self, radiance: Tensor) -> Tensor:
        radiance = torch.lerp(radiance, radiance.mean(1, True), self.chance(0.3)) * self.scale(0.7, 1.6)
        blurred = F.avg_pool2d(radiance, 3, 1, 1, count_include_pad=False)
        image = torch.lerp(radiance, blurred, self.value(0, 1) ** 2).clamp(1e-4, 1) ** self.value(0.4, 0.75)
        image = (image + torch.randn_like(image) * self.scale(0.002, 0.025)).clamp(0, 1)
        # A wide picture is letterboxed with grey.
        return torch.where((self.y < self.value(-400, 25)) | (self.x > self.value(SIDE - 25, SIDE + 400)), 0.447, image)


def generate(count: int) -> tuple[Tensor, Labels]:
    batch = Batch(count)
    albedo = batch.floor()
    ambient = batch.colour(0.15, 0.8).sqrt() * batch.scale(0.2, 0.9) * (1 + batch.clouds(3) * batch.value(0, 0.3))
    beam, unshadowed = torch.zeros_like(albedo), torch.ones_like(ambient[:, :1])
    owner = torch.full((count, 1, SIDE, SIDE), -1)
    kinds, outlines = [], []

    for _ in range(2):
        cover = batch.capsule(batch.value(0, SIDE), batch.value(0, SIDE)) * batch.chance(0.3)
        albedo = torch.lerp(albedo, batch.colour(0.02, 0.9), cover)
    for index in range(PROPS):
        is_card = index < 2
        x, y, here = batch.value(0, SIDE), batch.value(0, SIDE), batch.chance(0.45 if is_card else 0.55)
        radius = batch.scale(3.5, 22)
        shadow_x, shadow_y = batch.x + batch.value(-14, 14), batch.y + batch.value(-14, 14)
        if is_card:
            corners = batch.card_corners(x, y)
            depth, shadow = batch.depth_in(corners, batch.x, batch.y), batch.depth_in(corners, shadow_x, shadow_y)
            radius = (corners[:, 0] - corners[:, 2]).norm(dim=1).view(-1, 1, 1, 1) / 2
            surface = batch.colour(0.55, 0.95).sqrt() * batch.value(0.7, 1) * (1 + 0.06 * batch.clouds(3))
        else:
            corners = torch.cat(
                [x - radius, y - radius, x + radius, y - radius, x + radius, y + radius, x - radius, y + radius], 1
            ).view(-1, 4, 2)
            depth, shadow = radius - (batch.x - x).hypot(batch.y - y), radius - (shadow_x - x).hypot(shadow_y - y)
            surface = torch.lerp(batch.colour(0.6, 1), batch.colour(0.1, 1), batch.pattern() * batch.chance(0.15))
            surface = surface * batch.sphere_shading(x, y, radius)
        cover = (depth / batch.scale(0.8, 2) + 0.5).clamp(0, 1) * here
        albedo = torch.lerp(albedo, surface, cover)
        unshadowed = torch.lerp(unshadowed * (1 - (shadow + 0.5).clamp(0, 1) * here), torch.ones_like(cover), cover)
        owner = torch.where(cover > 0.5, index, owner)
        if is_card:
            corner = corners[:, :2].mean(1).view(count, 2, 1, 1)
            hand = batch.capsule(corner[:, :1], corner[:, 1:]) * batch.chance(0.15) * (depth < 5)
            albedo = torch.lerp(albedo, batch.colour(0.1, 0.7), hand)

        # Light follows a prop a little off its mark, and stays on the floor where the prop has gone.
        slip = radius * batch.value(0, 1) ** 2
        light = batch.content(x + slip * batch.value(-1, 1), y + slip * batch.value(-1, 1), radius)
        beam = torch.maximum(beam, light * batch.chance(0.6))
        kinds.append(torch.full((count,), int(is_card)))
        outlines.append(corners)

    light = ambient * torch.lerp(torch.ones_like(unshadowed), unshadowed, batch.value(0, 0.5) * batch.chance(0.5))
    image = batch.photograph(albedo * (light + beam * unshadowed * batch.scale(0.3, 1.6) * batch.chance(0.85)))
    return image, Labels(torch.stack(kinds, 1), torch.stack(outlines, 1), owner[:, 0])
