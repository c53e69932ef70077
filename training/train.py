#!/usr/bin/env python3
"""Trains the built-in model on generated scenes, and writes it as ONNX. Needs torch, onnx and Pillow."""

import argparse
import math
import time
from collections.abc import Callable
from pathlib import Path

import onnx
import torch
import torch.nn.functional as F
from batch import SIDE, uniform
from clutter import Pictures, load_pictures
from network import EXPORT_HEIGHT, EXPORT_WIDTH, KEYPOINTS, STRIDE, Network, cell_centres
from scenes import CLASSES, Labels, generate
from torch import Tensor
from validate import validate

# The cost of a score where there is no prop. More gives fewer false objects, and misses more faint props.
BACKGROUND_WEIGHT = 1.0
PEAK_RATE, WARM_UP_STEPS = 6e-3, 150


class Pool:
    """Scenes that are kept on the device, because making one takes longer than learning from it."""

    def __init__(self, count: int, pictures: Pictures) -> None:
        at_once = min(count, 512)
        self.images = torch.empty(count, 3, SIDE, SIDE, dtype=torch.uint8)
        parts = []
        for images in self.images.split(at_once):
            generated, labels = generate(len(images), pictures)
            images.copy_((255 * generated).round())
            parts.append((labels.kind, labels.corners, labels.owner))
        self.labels = Labels(*(torch.cat(column) for column in zip(*parts, strict=True)))

    def sample(self, count: int) -> tuple[Tensor, Labels]:
        """Each picture is mirrored, turned and tinted at random."""
        chosen = torch.randint(len(self.images), (count,))
        images, corners, owner = self.images[chosen], self.labels.corners[chosen], self.labels.owner[chosen, None]
        # Three reflections give all eight symmetries of a square. Each reverses the corners' order.
        for diagonal in (False, True, False):
            reflected = torch.rand(count, 1, 1, 1) < 0.5
            images, owner = (torch.where(reflected, t.mT if diagonal else t.flip(3), t) for t in (images, owner))
            moved = corners.flip(3) if diagonal else torch.stack([SIDE - corners[..., 0], corners[..., 1]], 3)
            corners = torch.where(reflected, moved.flip(2), corners)
        coloured = torch.rand(count, 1, 1, 1) < 0.5
        tint = uniform(0.85, 1.15, count, 1, 1, 1) * (1 + uniform(-0.05, 0.05, count, 3, 1, 1) * coloured)
        return (images * (tint / 255)).clamp(max=1), Labels(self.labels.kind[chosen], corners, owner[:, 0])


def loss_of(output: Tensor, labels: Labels) -> tuple[Tensor, Tensor]:
    """The loss, and the mean error of the cards' corners in input pixels."""
    boxes, logits, points = output.transpose(1, 2).split([4, len(CLASSES), 2 * KEYPOINTS], 2)
    centres = cell_centres(SIDE // STRIDE, SIDE // STRIDE).transpose(1, 2) * STRIDE

    # A cell answers for the last-drawn prop that covers a good part of it.
    places = torch.arange(labels.kind.shape[1]).view(1, -1, 1, 1)
    cover = F.avg_pool2d((labels.owner[:, None] == places).float(), STRIDE).flatten(2)
    enough = (cover >= 0.7 * cover.amax(2, True)) & (cover > 0.12)
    rank, prop = (enough * (places[..., 0] + 1)).max(1)
    positive, rows = rank > 0, torch.arange(len(output))[:, None]
    corners, kind = labels.corners[rows, prop], labels.kind[rows, prop]
    weight = positive / enough.sum(2).clamp(min=1).sqrt()[rows, prop]

    truth = torch.cat([corners.amin(2), corners.amax(2)], 2)
    size = (truth[..., 2:] - truth[..., :2]).mean(2)
    box_error = (boxes - truth).abs().mean(2) / size

    # A card has no first corner, so each cell starts from the one nearest to it. Where two are about as near the
    # answer is poor; the score learns that too, and suppression then keeps a cell that is sure.
    first = (corners - centres[:, :, None]).norm(dim=3).argmin(2, True)
    order = (first + torch.arange(KEYPOINTS)) % KEYPOINTS
    corner_px = (
        (points.unflatten(2, (KEYPOINTS, 2)) - corners.gather(2, order[..., None].expand(-1, -1, -1, 2)))
        .norm(dim=3)
        .mean(2)
    )
    corner_error = corner_px / size * kind
    error = box_error + corner_error

    target = F.one_hot(kind, len(CLASSES)) * (positive * (-3 * error.detach()).exp())[..., None]
    misjudged = F.binary_cross_entropy_with_logits(logits, target, reduction="none") * (logits.sigmoid() - target).abs()
    scoring = (misjudged.sum(2) * torch.where(positive, weight, BACKGROUND_WEIGHT)).sum()
    # The root keeps the few hopeless cells from outweighing the precision of the rest.
    placing = (((box_error + 0.02).sqrt() + (corner_error + 0.02).sqrt()) * weight).sum()
    return (scoring + 2 * placing) / weight.sum(), (corner_px * kind * positive).sum() / (kind * positive).sum()


def captured(step: Callable[[], None]) -> Callable[[], None]:
    """The step as a CUDA graph. The network is so small that launching its kernels takes longer than running them."""
    stream = torch.cuda.Stream()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _ in range(3):
            step()
    torch.cuda.current_stream().wait_stream(stream)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    replay: Callable[[], None] = graph.replay
    return replay


def train(pool: Pool, steps: int, batch: int) -> Network:
    network = Network()
    network.to(memory_format=torch.channels_last)
    on_gpu = pool.images.is_cuda
    rate, recent = torch.zeros(()), torch.zeros(2)
    optimiser = torch.optim.AdamW(network.parameters(), rate, weight_decay=0.03, fused=True, capturable=on_gpu)

    def learn() -> None:
        images, labels = pool.sample(batch)
        with torch.autocast(images.device.type, torch.bfloat16, enabled=on_gpu, cache_enabled=False):
            output = network(images.contiguous(memory_format=torch.channels_last))
        loss, corner_px = loss_of(output, labels)
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5)
        optimiser.step()
        recent.lerp_(torch.stack([loss, corner_px]).detach(), 0.02)

    step = captured(learn) if on_gpu else learn
    start = time.monotonic()
    for done in range(1, steps + 1):
        rate.fill_(PEAK_RATE * min(1, done / WARM_UP_STEPS) * (1 + math.cos(math.pi * done / steps)) / 2)
        step()
        if done % 2000 == 0 or done == steps:
            loss, corner_px = recent.tolist()
            print(f"step {done}, {time.monotonic() - start:.0f} s: loss {loss:.3f}, corners {corner_px:.2f} px")
    return network


def export(network: Network, file: Path) -> None:
    example = torch.zeros(1, 3, EXPORT_HEIGHT, EXPORT_WIDTH)
    torch.onnx.export(network.cpu().eval(), (example,), file, input_names=["images"], opset_version=17, dynamo=False)
    model = onnx.load(file)
    metadata = {"names": str(dict(enumerate(CLASSES))), "kpt_shape": f"[{KEYPOINTS}, 2]", "task": "pose"}
    onnx.helper.set_model_props(model, metadata)
    onnx.save(model, file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", type=Path, help="the folder that collect.py wrote")
    parser.add_argument("output", type=Path)
    parser.add_argument("--scenes", type=int, default=130_000, help="each takes 180 kB of the GPU's memory")
    parser.add_argument("--steps", type=int, default=42_000)
    parser.add_argument("--batch", type=int, default=128)
    arguments = parser.parse_args()
    torch.manual_seed(1)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    torch.backends.cudnn.benchmark = True
    with torch.device(device):
        start = time.monotonic()
        pictures = load_pictures(arguments.pictures / "training", drawn=min(arguments.scenes, 2000))
        pool = Pool(arguments.scenes, pictures)
        print(f"{arguments.scenes} scenes in {time.monotonic() - start:.0f} s")
        network = train(pool, arguments.steps, arguments.batch)
    export(network, arguments.output)
    torch.backends.cudnn.benchmark = False
    with torch.device(device):
        validate(network.to(device), arguments.pictures / "validation", min(arguments.scenes, 500))


if __name__ == "__main__":
    main()
