"""What the network must learn to ignore: photographs, people, everyday things and shapes that are nearly props."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from batch import SIDE, Batch, cover_of, rotated
from figures import draw_people
from PIL import Image, ImageOps  # type: ignore[import-not-found, unused-ignore]
from torch import Tensor

GAMMA = 2.2


@dataclass
class Pictures:
    """Square 8-bit pictures. Cut-outs are RGBA, multiplied by their alpha."""

    photos: Tensor
    people: Tensor
    drawn_people: Tensor
    things: Tensor
    balls: Tensor


def opened(folder: Path) -> list[Image.Image]:
    pictures: list[Image.Image] = [Image.open(file).copy() for file in sorted(folder.glob("*.webp"))]
    if not pictures:
        raise SystemExit(f"{folder} has no pictures: run training/collect.py")
    return pictures


def stacked(pictures: list[Image.Image]) -> Tensor:
    return torch.tensor(np.stack([np.asarray(picture) for picture in pictures])).permute(0, 3, 1, 2).contiguous()


def cutouts(folder: Path) -> Tensor:
    return stacked([ImageOps.pad(one.convert("RGBA").convert("RGBa"), (SIDE, SIDE)) for one in opened(folder)])


def load_pictures(folder: Path, drawn: int) -> Pictures:
    """`folder` is one side of the split that collect.py makes."""
    ends = [
        ImageOps.fit(photo, (min(photo.size), min(photo.size)), centering=(end, end))
        for photo in opened(folder / "photos")
        for end in (0, 1)
    ]
    people, things, balls = cutouts(folder / "people"), cutouts(folder / "things"), cutouts(folder.parent / "balls")
    return Pictures(stacked(ends), people, draw_people(drawn), things, balls)


def recoloured(batch: Batch, colour: Tensor, share: float) -> Tensor:
    """Makes more of a few pictures, by another saturation and, for a share of them, another hue."""
    colour = torch.lerp(
        colour, torch.where(batch.chance(0.5) > 0, colour.flip(1), colour.roll(1, 1)), batch.chance(share)
    )
    return torch.lerp(colour.mean(1, True), colour, batch.value(0.6, 1.3)).clamp(0, 1)


def photo(batch: Batch, pictures: Pictures) -> Tensor:
    """A part of a photograph, in linear light."""
    x, y, side = batch.value(0, SIDE), batch.value(0, SIDE), batch.scale(130, 520)
    view = batch.view_of(pictures.photos, x, y, side, batch.angle(upright=0.65), "reflection")
    return recoloured(batch, view, 0.25) ** (GAMMA * batch.scale(0.75, 1.4))


def add_cutout(batch: Batch, albedo: Tensor, bank: Tensor, side: Tensor, here: Tensor) -> Tensor:
    x, y = batch.value(0, SIDE), batch.value(0, SIDE) + side * batch.value(0, 0.3)
    colour, alpha = batch.view_of(bank, x, y, side, batch.angle(upright=0.5), "zeros").split([3, 1], 1)
    surface = recoloured(batch, colour / alpha.clamp(min=1e-3), 0.15) ** (GAMMA * batch.scale(0.6, 1.2))
    return torch.lerp(albedo, surface * batch.value(0.6, 1.2), alpha * here)


def add_shape(batch: Batch, albedo: Tensor, texture: Tensor, here: Tensor) -> Tensor:
    """A bar, an oval, a ring, a triangle, a window, a dark panel or a framed picture."""
    u, v = rotated(batch.x - batch.value(0, SIDE), batch.y - batch.value(0, SIDE), batch.angle(upright=0.6))
    u = u + v * batch.value(-0.3, 0.3) * batch.chance(0.4)
    half = batch.scale(4, 45)
    panel = torch.minimum(half - u.abs(), half * batch.scale(0.6, 1.6) - v.abs())
    pane = half * batch.value(0.25, 0.7)
    depths = [
        torch.minimum(half * 0.4 - u.abs(), half * batch.scale(1.4, 6) - v.abs()),
        half * 0.5 - u.hypot(v / batch.value(1.6, 3.5)),
        half * batch.value(0.05, 0.22) - (u.hypot(v * batch.value(1, 1.5)) - half * 0.6).abs(),
        torch.minimum(half * 0.5 - v, (v + half) * 0.5 - u.abs() * batch.value(0.5, 1.3)),
        torch.minimum(panel, torch.minimum(u % pane, v % (1.4 * pane)) - batch.value(1, 3)),
        panel,
        panel,
    ]
    shape = torch.randint(len(depths), (batch.count, 1, 1, 1))
    depth = torch.cat(depths, 1).gather(1, shape.expand(-1, 1, SIDE, SIDE))
    plain = batch.colour(0.1, 1) * (1 + batch.clouds(6) * batch.value(0, 0.4))
    framed = torch.lerp(batch.colour(0.01, 0.15), texture, cover_of(depth - batch.value(1, 4)))
    dark = albedo.mean((2, 3), True) * batch.colour(0.05, 0.7)
    surface = torch.where(shape == len(depths) - 1, framed, torch.where(shape == len(depths) - 2, dark, plain))
    return torch.lerp(albedo, surface, cover_of(depth / batch.scale(0.8, 2)) * here)


def add_clutter(batch: Batch, albedo: Tensor, pictures: Pictures, amount: Tensor) -> Tensor:
    """`amount` is each picture's chance of each piece."""

    def here() -> Tensor:
        return (batch.value(0, 1) < amount).float()

    texture = photo(batch, pictures)
    for _ in range(2):
        for _ in range(2):
            albedo = add_shape(batch, albedo, texture, here())
            albedo = add_cutout(batch, albedo, pictures.things, batch.scale(18, 200), here())
        albedo = add_cutout(batch, albedo, pictures.drawn_people, batch.scale(50, 300), here())
        albedo = add_cutout(batch, albedo, pictures.people, batch.scale(40, 380), here())
    return albedo
