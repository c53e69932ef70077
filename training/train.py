#!/usr/bin/env python3
"""Trains the built-in model on generated scenes, and writes it as ONNX. Needs torch and onnx."""

import argparse
import math
import time
from pathlib import Path

import onnx
import torch
import torch.nn.functional as F
from network import KEYPOINTS, STRIDE, Network, cell_centres
from scenes import CLASSES, SIDE, Labels, generate
from torch import Tensor

EXPORT_HEIGHT, EXPORT_WIDTH = 256, 320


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
    scoring = (misjudged.sum(2) * torch.where(positive, weight, 0.5)).sum()
    # The root keeps the few hopeless cells from outweighing the precision of the rest.
    placing = (((box_error + 0.02).sqrt() + (corner_error + 0.02).sqrt()) * weight).sum()
    return (scoring + 2 * placing) / weight.sum(), (corner_px * kind * positive).sum() / (kind * positive).sum()


def train(minutes: float, batch: int) -> Network:
    network = Network()
    network.to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.03, fused=True)
    start, step = time.monotonic(), 0
    while (progress := (time.monotonic() - start) / (60 * minutes)) < 1:
        images, labels = generate(batch)
        # Making pictures takes longer than learning from them, so each is also used mirrored about its diagonal.
        mirrored = Labels(labels.kind, labels.corners.flip(2, 3), labels.owner.transpose(1, 2))
        for pictures, truth in ((images, labels), (images.transpose(2, 3).flip(1), mirrored)):
            optimiser.param_groups[0]["lr"] = 6e-3 * min(1, (step + 1) / 150) * (1 + math.cos(math.pi * progress)) / 2
            with torch.autocast(images.device.type, torch.bfloat16, enabled=images.is_cuda):
                output = network(pictures.contiguous(memory_format=torch.channels_last))
            loss, corner_px = loss_of(output, truth)
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(network.parameters(), 5)
            optimiser.step()
            if step % 1000 == 0:
                print(f"step {step}, {progress:.0%}: loss {loss:.3f}, corners {corner_px:.2f} px", flush=True)
            step += 1
    print(f"{step} steps: loss {loss:.3f}, corners {corner_px:.2f} px")
    return network


def export(network: Network, file: Path) -> None:
    torch.set_default_device("cpu")
    example = torch.zeros(1, 3, EXPORT_HEIGHT, EXPORT_WIDTH)
    torch.onnx.export(network.cpu().eval(), (example,), file, input_names=["images"], opset_version=17, dynamo=False)
    model = onnx.load(file)
    metadata = {"names": str(dict(enumerate(CLASSES))), "kpt_shape": f"[{KEYPOINTS}, 2]", "task": "pose"}
    onnx.helper.set_model_props(model, metadata)
    onnx.save(model, file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--minutes", type=float, default=5)
    parser.add_argument("--batch", type=int, default=128)
    arguments = parser.parse_args()
    torch.manual_seed(1)
    torch.set_default_device("cuda" if torch.cuda.is_available() else "cpu")
    torch.backends.cudnn.benchmark = True
    export(train(arguments.minutes, arguments.batch), arguments.output)


if __name__ == "__main__":
    main()
