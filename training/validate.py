"""Measures a network on the pictures that training leaves out."""

from pathlib import Path

import torch
from batch import SIDE
from clutter import load_pictures, opened, stacked
from network import EXPORT_HEIGHT, EXPORT_WIDTH, Network
from PIL import ImageOps  # type: ignore[import-not-found, unused-ignore]
from scenes import CLASSES, PROPS, generate
from torch import Tensor

# Followspot's defaults.
THRESHOLD, SUPPRESSION_IOU = 0.25, 0.45


def overlaps(some: Tensor, others: Tensor) -> Tensor:
    """The IoU of each box with each other one."""
    a, b = some[:, None], others[None]
    shared = (torch.minimum(a[..., 2:], b[..., 2:]) - torch.maximum(a[..., :2], b[..., :2])).clamp(min=0).prod(2)
    return shared / ((a[..., 2:] - a[..., :2]).prod(2) + (b[..., 2:] - b[..., :2]).prod(2) - shared)


def detections(output: Tensor) -> tuple[Tensor, Tensor]:
    """The boxes and classes in one picture's output."""
    score, kind = output[4 : 4 + len(CLASSES)].max(0)
    order = score.argsort(descending=True)[: int((score >= THRESHOLD).sum())]
    boxes, kind = output[:4, order].T, kind[order]
    duplicates = ((overlaps(boxes, boxes) > SUPPRESSION_IOU) & (kind[:, None] == kind)).tolist()
    kept: list[int] = []
    for index, row in enumerate(duplicates):
        if not any(row[better] for better in kept):
            kept.append(index)
    return boxes[kept], kind[kept]


def validate(network: Network, folder: Path, scenes: int) -> None:
    size = EXPORT_WIDTH, EXPORT_HEIGHT
    photos = stacked([ImageOps.pad(photo, size, color=(114, 114, 114)) for photo in opened(folder / "photos")]) / 255
    images, labels = generate(scenes, load_pictures(folder, drawn=scenes))
    with torch.no_grad():
        in_photos, in_scenes = network.eval()(photos), network(images)
    kinds = torch.cat([detections(output)[1] for output in in_photos])
    counts = ", ".join(f"{(kinds == kind).sum() / len(photos):.2f} {name}s" for kind, name in enumerate(CLASSES))
    print(f"{len(photos)} photographs without props: {counts} in each")

    # Only props that are mostly in view have to be found.
    truths = torch.cat([labels.corners.amin(2), labels.corners.amax(2)], 2)
    seen = (labels.owner[:, None] == torch.arange(PROPS).view(1, -1, 1, 1)).sum((2, 3))
    wanted = (seen > 0.45 * (truths[..., 2:] - truths[..., :2]).prod(2)) & ((truths > 0) & (truths < SIDE)).all(2)
    found, false = torch.zeros_like(wanted), 0
    for scene, output in enumerate(in_scenes):
        boxes, kinds = detections(output)
        right = (overlaps(boxes, truths[scene]) > 0.5) & (kinds[:, None] == labels.kind[scene]) & (seen[scene] > 0)
        found[scene] = right.any(0)
        false += int((~right.any(1)).sum())
    shares = (f"{found[wanted & (labels.kind == k)].float().mean():.1%} of {name}s" for k, name in enumerate(CLASSES))
    print(f"{scenes} generated scenes: {' and '.join(shares)} found, {false / scenes:.2f} false objects in each")
