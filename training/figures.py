"""Draws people as cut-outs. Their heads, fists and shoulders are round and shaded, as a ball is."""

import math

import torch
from batch import SIDE, Batch, cover_of
from torch import Tensor

Point = tuple[Tensor, Tensor]


class Figures(Batch):
    def __init__(self, count: int) -> None:
        super().__init__(count)
        self.picture = torch.zeros(count, 4, SIDE, SIDE)
        self.light = self.value(-0.6, 0.6), self.value(-0.6, 0.2)
        self.relief = self.value(0.2, 0.85)

    def paint(self, cover: Tensor, colour: Tensor) -> None:
        self.picture = torch.lerp(self.picture, torch.cat([colour, torch.ones_like(colour[:, :1])], 1), cover)

    def limb(self, start: Point, angle: Tensor, length: Tensor, radius: Tensor, colour: Tensor) -> Point:
        """Paints a shaded capsule, and returns its far end. An angle of zero points down."""
        across, down = angle.sin(), angle.cos()
        x, y = self.x - start[0], self.y - start[1]
        along = torch.minimum((x * across + y * down).clamp(min=0), length)
        u, v = (x - along * across) / radius, (y - along * down) / radius
        facing = (1 - u * u - v * v).clamp(min=0).sqrt() + u * self.light[0] + v * self.light[1]
        shading = 1 + self.relief * (facing.clamp(0, 1.1) - 1)
        self.paint(cover_of((1 - u.hypot(v)) * radius), colour * shading)
        return start[0] + length * across, start[1] + length * down

    def oval(self, centre: Point, half_width: Tensor, half_height: Tensor) -> Tensor:
        distance = ((self.x - centre[0]) / half_width).hypot((self.y - centre[1]) / half_height)
        return cover_of((1 - distance) * torch.minimum(half_width, half_height))

    def cloth(self) -> Tensor:
        weave = torch.lerp(self.colour(0.01, 1), self.colour(0.01, 1), self.pattern() * self.chance(0.2))
        return weave * (1 + self.clouds(24) * self.value(0, 0.4))

    def head(self, centre: Point, radius: Tensor, skin: Tensor) -> None:
        x, y = centre
        hair = torch.lerp(skin, skin.mean(1, True), self.value(0, 1)) * self.scale(0.02, 1.2)
        hair = hair * (1 + 0.4 * self.clouds(64))
        long_hair = self.oval((x, y + 0.4 * radius), 1.25 * radius, radius * self.value(1.4, 2.2))
        self.paint(long_hair * self.chance(0.3), hair)
        self.limb((x, y - 0.15 * radius), self.value(-0.3, 0.3), radius * self.value(0.2, 0.55), radius, skin)
        middle, seen = x + radius * self.value(-0.5, 0.5), self.chance(0.85)
        for side in (-0.38, 0.38):
            eye = middle + side * radius
            self.paint(self.oval((eye, y), 0.2 * radius, 0.1 * radius) * seen * self.value(0.4, 0.9), skin * 0.1)
            self.paint(self.oval((eye, y - 0.25 * radius), 0.25 * radius, 0.05 * radius) * seen * 0.7, hair)
        self.paint(self.oval((middle, y + 0.4 * radius), 0.17 * radius, 0.08 * radius) * seen * 0.5, skin * 0.3)
        mouth = self.oval((middle, y + 0.72 * radius), 0.33 * radius, radius * self.value(0.04, 0.14))
        self.paint(mouth * seen * 0.7, skin * self.value(0.1, 0.5))
        hairline = y + radius * torch.lerp(self.value(0.2, 1), self.value(-1, -0.35), seen)
        crown = self.oval((x, y - 0.1 * radius), 1.08 * radius, 1.2 * radius) * cover_of(hairline - self.y)
        self.paint(crown * self.chance(0.85), torch.lerp(hair, self.cloth(), self.chance(0.2)))


def draw_people(count: int) -> Tensor:
    """Whole figures and busts, as 8-bit RGBA that is multiplied by its alpha."""
    figures = Figures(count)
    unit = torch.lerp(figures.value(9, 11), figures.value(16, 30), figures.chance(0.35))  # The head's radius.
    skin = figures.scale(0.12, 0.95) * torch.cat(
        [figures.value(1, 1), figures.value(0.5, 0.75), figures.value(0.35, 0.6)], 1
    )
    shirt, trousers = torch.lerp(figures.cloth(), skin, figures.chance(0.1)), figures.cloth()
    sleeve, sock = torch.lerp(shirt, skin, figures.chance(0.5)), torch.lerp(trousers, skin, figures.chance(0.3))
    x, y, lean = figures.value(SIDE / 2, SIDE / 2), 2 * unit + 12, figures.value(-0.25, 0.25)
    hips = x + 6.5 * unit * lean.sin(), y + 6.5 * unit
    for side in (-1, 1):
        angle = side * figures.value(-0.2, 0.9)
        knee = figures.limb((hips[0] + side * 0.7 * unit, hips[1]), angle, 3.8 * unit, 0.85 * unit, trousers)
        ankle = figures.limb(knee, angle + figures.value(-0.9, 0.9), 3.6 * unit, 0.6 * unit, sock)
        figures.limb(ankle, figures.value(-2, 2), 1.2 * unit, 0.5 * unit, figures.colour(0.02, 1))
    figures.limb((x, y), lean, 2 * unit, 0.55 * unit, skin * 0.7)
    figures.limb((x + 3 * unit * lean.sin(), y + 3.2 * unit), lean, 2.8 * unit, unit * figures.value(1.4, 1.8), shirt)
    figures.head((x, y), unit, skin)
    for side in (-1, 1):
        angle = side * figures.value(0, 1.6) ** 2
        elbow = figures.limb((x + side * 1.5 * unit, y + 2.4 * unit), angle, 2.6 * unit, 0.62 * unit, shirt)
        angle = angle + figures.value(-1.8, 1.8)
        wrist = figures.limb(elbow, angle, 2.4 * unit, 0.45 * unit, sleeve)
        palm = figures.limb(wrist, angle, 0.5 * unit, 0.52 * unit, skin)
        reach = unit * figures.value(0.4, 1.2)
        for finger in (-math.pi / 3, -0.3, 0.1, 0.5):
            figures.limb(palm, angle + finger, reach, 0.16 * unit, skin)
    colour, alpha = figures.picture.split([3, 1], 1)
    colour = (colour / alpha.clamp(min=1e-3)).clamp(0, 1) ** (1 / 2.2) * alpha
    return (255 * torch.cat([colour, alpha], 1)).round().byte()
