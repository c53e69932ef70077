"""Generates training pictures of balls and cards among clutter, under projected light, in batches on the GPU.

A picture is albedo times light. Props replace the albedo and cast shadows; the projector only adds light. That
difference is what lets the network tell a ball from a projected picture of one.
"""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from batch import SIDE, Batch, cover_of, log_uniform, rotated, uniform
from clutter import GAMMA, Pictures, add_clutter, photo, recoloured
from torch import Tensor

CLASSES = ("ball", "card")
PROPS = 6
LETTERBOX_GREY = 114 / 255


@dataclass
class Labels:
    """For each picture, one row for each of its PROPS places."""

    kind: Tensor
    corners: Tensor  # Clockwise. A ball has those of its box.
    owner: Tensor  # For each pixel, the prop that is seen there, or -1.


class Scenes(Batch):
    def floor(self) -> Tensor:
        """Boards or tiles, with grain and stains."""
        u, v = self.turned(self.x, self.y)
        u, v = u / self.scale(18, 120), v / self.scale(30, 400)
        boards = ((u.floor() * 12.9 + v.floor() * 78.2).sin() * 437.5).frac() * self.value(0, 0.2)
        joints = (torch.minimum(u - u.floor(), v - v.floor()) < self.value(-0.03, 0.05)) * self.value(-0.6, 0.2)
        grain = self.clouds(96) * self.value(0, 0.3) + self.clouds(24) * self.value(0, 0.2)
        stains = self.clouds(5, 3) * self.value(0, 0.15) + self.pattern() * self.chance(0.1) * self.value(-0.4, 0.4)
        drapes = torch.lerp(self.value(1, 1), self.scale(0.03, 0.5), self.chance(0.12))
        return self.colour(0.04, 0.5) * drapes * (1 + boards + joints + grain + stains).clamp(min=0.1)

    def capsule(self, x: Tensor, y: Tensor) -> Tensor:
        """The cover of a limb-like shape that starts at a point."""
        u, v = self.turned(self.x - x, self.y - y)
        radius = self.scale(2.5, 20)
        along = u - torch.minimum(u.clamp(min=0), radius * self.value(2, 9))
        return (radius - along.hypot(v) + 0.5).clamp(0, 1)

    def card_corners(self, x: Tensor, y: Tensor) -> Tensor:
        half = log_uniform(11, 55, self.count, 1, 1) * uniform(0.62, 1.18, self.count, 1, 2)
        square = torch.tensor([[-1.0, -1], [1, -1], [1, 1], [-1, 1]])
        flat = (square + uniform(-0.1, 0.1, self.count, 4, 2)) * half
        turned = rotated(flat[:, None, :, :1], flat[:, None, :, 1:], self.angle(upright=0.25))
        return torch.stack(turned, -1).view(-1, 4, 2) + torch.cat([x, y], 1).view(-1, 1, 2)

    def depth_in(self, corners: Tensor, x: Tensor, y: Tensor) -> Tensor:
        """How far each pixel is inside a clockwise quadrilateral."""
        along = F.normalize(corners.roll(-1, 1) - corners, dim=2)[..., None, None]
        start = corners[..., None, None]
        return ((y - start[:, :, 1]) * along[:, :, 0] - (x - start[:, :, 0]) * along[:, :, 1]).amin(1, True)

    def ball_surface(self, x: Tensor, y: Tensor, radius: Tensor, pictures: Pictures) -> Tensor:
        """Plain, patterned or photographed, and perhaps glossy."""
        surface = torch.lerp(self.colour(0.6, 1), self.colour(0.1, 1), self.pattern() * self.chance(0.15))
        view = self.view_of(pictures.balls, x, y, 2.15 * radius, self.angle(upright=0), "border")
        surface = torch.lerp(surface, recoloured(self, view[:, :3], 0.5) ** GAMMA, self.chance(0.1))
        glint = (self.x - x - radius * self.value(-0.5, 0.5)).hypot(self.y - y - radius * self.value(-0.5, 0.5))
        gloss = (-((glint / (radius * self.value(0.1, 0.4))) ** 2)).exp() * self.chance(0.25) * self.value(0, 1)
        return surface * self.sphere_shading(x, y, radius) + gloss

    def motion_blur(self, x: Tensor, y: Tensor, radius: Tensor) -> Tensor:
        """The width that motion adds to a ball's edge, at each pixel."""
        u, v = self.turned(self.x - x, self.y - y)
        return u.abs() / (u.hypot(v) + 1e-3) * radius * self.value(0, 1.2) * self.chance(0.2)

    def content(self, x: Tensor, y: Tensor, radius: Tensor) -> Tensor:
        """Projected light: a soft pool, a patterned one, or the sharp picture of a ball."""
        sharp = self.chance(0.4)
        radius = radius * torch.lerp(self.value(1, 2.4), self.value(0.8, 1.8), sharp)
        edge = torch.lerp(radius * self.value(0.15, 0.6), torch.ones_like(radius), sharp)
        distance = (self.x - x).hypot((self.y - y) * torch.lerp(self.value(0.7, 1.4), self.value(0.95, 1.05), sharp))
        look = torch.lerp(self.colour(0.5, 1), self.colour(0, 1), self.pattern() * self.chance(0.25))
        shading = torch.lerp(torch.ones_like(distance), self.sphere_shading(x, y, radius), sharp * self.chance(0.7))
        return ((radius - distance) / edge).clamp(0, 1) * look * shading

    def with_discs(self, picture: Tensor, x: Tensor, y: Tensor, reach: Tensor) -> Tensor:
        """Adds flat discs round a point. A video on a card may show a sun or a dot, which is no ball."""
        for _ in range(3):
            distance = (self.x - x - reach * self.value(-0.5, 0.5)).hypot(self.y - y - reach * self.value(-0.5, 0.5))
            cover = cover_of((reach * self.scale(0.08, 0.4) - distance) / self.scale(0.8, 2)) * self.chance(0.5)
            picture = torch.lerp(picture, self.colour(0.7, 1.3).sqrt(), cover)
        return picture

    def photograph(self, radiance: Tensor) -> Tensor:
        radiance = torch.lerp(radiance, radiance.mean(1, True), self.chance(0.3)) * self.scale(0.7, 1.6)
        blurred = F.avg_pool2d(radiance, 3, 1, 1, count_include_pad=False)
        image = torch.lerp(radiance, blurred, self.value(0, 1) ** 2).clamp(1e-4, 1) ** self.value(0.4, 0.75)
        return (image + torch.randn_like(image) * self.scale(0.002, 0.025)).clamp(0, 1)


def stands_out(surface: Tensor, behind: Tensor, cover: Tensor, is_card: bool) -> Tensor:
    """Whether a prop can be seen against a photograph. A card must be lighter, and a ball need only differ."""
    area = cover.sum((2, 3), True) + 1e-3
    own, other = (((part * cover).sum((2, 3), True) / area).sqrt() for part in (surface, behind))
    return (own - other).mean(1, True) > 0.15 if is_card else (own - other).abs().amax(1, True) > 0.15


def generate(count: int, pictures: Pictures) -> tuple[Tensor, Labels]:
    batch = Scenes(count)
    # The rest of the scenes are on a stage floor, where there are more props and more projected light.
    in_photo = batch.chance(0.55)
    albedo = torch.lerp(batch.floor(), photo(batch, pictures) * batch.value(0.5, 1.1), in_photo)
    ambient = batch.colour(0.15, 0.8).sqrt() * batch.scale(0.2, 0.9) * (1 + batch.clouds(3) * batch.value(0, 0.3))
    ambient = torch.lerp(ambient, batch.value(0.85, 1.1, 3) * batch.scale(0.6, 1.3), in_photo * batch.chance(0.8))
    beam, unshadowed = torch.zeros_like(albedo), torch.ones_like(ambient[:, :1])
    owner = torch.full((count, 1, SIDE, SIDE), -1, dtype=torch.int8)
    video = photo(batch, pictures)
    kinds, outlines = [], []

    for _ in range(2):
        cover = batch.capsule(batch.value(0, SIDE), batch.value(0, SIDE)) * batch.chance(0.2)
        albedo = torch.lerp(albedo, batch.colour(0.02, 0.9), cover)
    albedo = add_clutter(batch, albedo, pictures, batch.value(0, 0.8) * (batch.value(0, 1) < 0.45 + 0.3 * in_photo))
    for index in range(PROPS):
        is_card = index < 2
        x, y = batch.value(0, SIDE), batch.value(0, SIDE)
        here = batch.value(0, 1) < (0.45 if is_card else 0.55) * (1 - 0.7 * in_photo)
        radius, edge = batch.scale(3, 24), batch.scale(0.8, 2)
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
            surface = batch.ball_surface(x, y, radius, pictures)
            edge = edge + batch.motion_blur(x, y, radius)
        cover = cover_of(depth / edge)
        here = here & (stands_out(surface, albedo, cover, is_card) | (in_photo == 0))
        cover = cover * here
        albedo = torch.lerp(albedo, surface, cover)
        unshadowed = torch.lerp(unshadowed * (1 - cover_of(shadow) * here), torch.ones_like(cover), cover)
        owner = torch.where(cover > 0.5, index, owner)

        # Light follows a prop a little off its mark, and stays on the floor where the prop has gone.
        slip = radius * batch.value(0, 1) ** 2
        slip_x, slip_y = slip * batch.value(-1, 1), slip * batch.value(-1, 1)
        light = batch.content(x + slip_x, y + slip_y, radius)
        if is_card:
            corner = corners[:, :2].mean(1).view(count, 2, 1, 1)
            hand = batch.capsule(corner[:, :1], corner[:, 1:]) * batch.chance(0.15) * (depth < 5)
            albedo = torch.lerp(albedo, batch.colour(0.1, 0.7), hand)
            pinned = cover_of(batch.depth_in(corners, batch.x - 0.3 * slip_x, batch.y - 0.3 * slip_y))
            content = batch.with_discs(torch.lerp(video, batch.colour(0.3, 1), batch.value(0, 1)), x, y, radius)
            light = torch.lerp(light, pinned * content, batch.chance(0.45))
        beam = torch.maximum(beam, light * batch.chance(0.6))
        kinds.append(torch.full((count,), int(is_card)))
        outlines.append(corners)

    projector = batch.scale(0.3, 1.6) * (batch.value(0, 1) < 0.85 - 0.55 * in_photo)
    light = ambient * torch.lerp(torch.ones_like(unshadowed), unshadowed, batch.value(0, 0.5) * batch.chance(0.5))
    image = batch.photograph(albedo * (light + beam * unshadowed * projector))
    letterbox = (batch.y < batch.value(-250, 30)) | (batch.x > batch.value(SIDE - 30, SIDE + 250))
    labels = Labels(torch.stack(kinds, 1), torch.stack(outlines, 1), torch.where(letterbox, -1, owner)[:, 0])
    return torch.where(letterbox, LETTERBOX_GREY, image), labels
