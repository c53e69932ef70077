#!/usr/bin/env python3
"""Trains the network that predicts a dancer's joints, and writes track/pose_weights.inc (numpy only).

usage: train_pose_network.py DANCES_DIR [--leave-out TAKE] [--output FILE]

DANCES_DIR holds CMU's takes as rows of t and COCO's 17 joints in metres at 120 Hz. The shipped weights are from
`--leave-out cmu05_20`, so that take can judge them. The run is seeded: with the numpy of .ci/requirements.txt, one
thread (OMP_NUM_THREADS=1) and the same kind of CPU it writes the same file.

The network reads only lengths and angles, and answers with a gain for each of a joint's vectors, so its prediction
turns, mirrors and scales with the picture. `remember` and `describe` must match track/pose_network.cpp.
"""

import argparse
from pathlib import Path

import numpy as np
from numpy.random import Generator
from pose_clips import AHEAD_S, FRAMES, PARENTS, Array, Clip, generate_take, make_clip, read_take

# In the order in which they are whitened, so that the first components are like velocity and acceleration.
MEMORIES_S = np.array([0.048, 0.024, 0.096, 0.012, 0.192, 0.006, 0.384])
ROUGHNESS_S, INTERVAL_S, SETTLING_S = 0.3, 0.1, 0.2
SHARED = 4
LOOSE = 17  # A copy of some joint with no neighbours, for poses that are not COCO's.
CHILDREN = np.array([6, 2, 1, 4, 3, 7, 8, 9, 10, 5, 6, 13, 14, 15, 16, 11, 12, LOOSE])
TWINS = np.array([0, 2, 1, 4, 3, 6, 5, 8, 7, 10, 9, 12, 11, 14, 13, 16, 15, LOOSE])
KINDS = np.array([0, 1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7, 8])
TRAINED = [0, 2, *range(5, 18)]
BONES = np.array([0, 0, 0, 0, 0, 1, 1, 0.6, 0.6, 0.5, 0.5, 0, 0, 0.85, 0.85, 0.85, 0.85])
HIDDEN, SHAPES = (48, 32), 5
IMPORTANCE = np.array([0.5, 1, 1, 0.5, 0.25, 0.15, 0.08, 0.05, 0.04, 0.03, 0.03], np.float32)
ASKED, BATCH = 8, 512

Weights = dict[str, Array]


def remember(clips: list[Clip], random: Generator) -> dict[str, Array]:
    """What the filter holds at each asked frame, in units of the body's size as it would estimate it."""
    rows = np.arange(len(clips))
    times, seen = np.stack([clip.times for clip in clips]), np.stack([clip.seen for clip in clips])
    asked, truth = np.stack([clip.asked for clip in clips]), np.stack([clip.truth for clip in clips])
    size = (np.linalg.norm(seen - seen[:, :, PARENTS], axis=3) @ (BONES > 0)).mean(1) / BONES.sum()
    size = (size * np.exp(random.normal(0, 0.1, len(clips))))[:, None, None, None]
    copied = random.integers(17, size=len(clips))
    seen = np.concatenate([seen, seen[rows, :, copied][:, :, None]], 2) / size
    truth = np.concatenate([truth, truth[rows, :, :, copied][:, :, :, None]], 3) / size[..., None]

    velocities, roughness = np.zeros((len(clips), 18, len(MEMORIES_S), 2)), np.zeros((len(clips), 18))
    interval = times[:, 1] - times[:, 0]
    kept: dict[str, Array] = {}
    for frame in range(1, FRAMES):
        elapsed, age = times[:, frame] - times[:, frame - 1], times[:, frame] - times[:, 0]
        step = seen[:, frame] - seen[:, frame - 1]
        surprise = np.linalg.norm(step - velocities[:, :, 1] * elapsed[:, None, None], axis=2)
        roughness += (surprise - roughness) * (np.expm1(-elapsed / ROUGHNESS_S) / np.expm1(-age / ROUGHNESS_S))[:, None]
        gains = -np.expm1(-elapsed[:, None] / MEMORIES_S)[:, None, :, None]
        velocities += ((step / elapsed[:, None, None])[:, :, None] - velocities) * gains
        interval = interval - (elapsed - interval) * np.expm1(-elapsed / INTERVAL_S)
        now = {"velocities": velocities, "roughness": roughness, "places": seen[:, frame]}
        now["timing"] = np.c_[np.log(elapsed), np.log(interval), np.exp(-age / SETTLING_S)]
        clip, slot = np.nonzero(asked == frame)
        for name, value in now.items():
            if name not in kept:
                kept[name] = np.zeros((len(clips), ASKED, *value.shape[1:]), np.float32)
            kept[name][clip, slot] = value[clip]
    kept["moves"] = (truth - kept["places"][:, :, None]).swapaxes(2, 3).astype(np.float32)
    return {name: value.reshape(-1, *value.shape[2:]) for name, value in kept.items()}


def describe(state: dict[str, Array], whitening: Array) -> tuple[Array, Array, Array]:
    """For each joint: the network's inputs, the vectors that its gains apply to, and the true moves."""

    def of_body(values: Array) -> Array:
        means = np.repeat(values[:, 5:17].mean(1, keepdims=True), 18, 1)
        means[:, LOOSE] = values[:, LOOSE]
        return means

    own, places = whitening @ state["velocities"], state["places"]
    shared, parents = own[:, :, :SHARED], np.r_[PARENTS, LOOSE]
    parts = [own, shared[:, parents], shared[:, CHILDREN], shared[:, TWINS], of_body(shared)]
    for other in parents, CHILDREN:
        swing = np.linalg.norm(own[:, other, 0] - own[:, :, 0], axis=2, keepdims=True)
        parts.append(((places[:, other] - places) * swing)[:, :, None])
    vectors = np.concatenate(parts, 2)
    squares = (vectors**2).sum(3) + 1e-3
    units = vectors / np.sqrt(squares)[..., None]
    levels = np.stack([np.log(state["roughness"] + 1e-3), np.log(squares[:, :, 0]), np.log(squares[:, :, 4])], 2)
    angles = units @ units[:, :, :2].swapaxes(2, 3)
    inputs = [np.log(squares), angles[..., 0], angles[..., 1], levels[..., :1], of_body(levels)]
    inputs.append(np.repeat(state["timing"][:, None], 18, 1))
    inputs.append(np.repeat(np.eye(KINDS.max() + 1, dtype=np.float32)[None, KINDS], len(own), 0))
    first, second, third = (part[:, TRAINED] for part in (np.concatenate(inputs, 2), vectors, state["moves"]))
    return first.reshape(-1, first.shape[2]), second.reshape(-1, *second.shape[2:]), third.reshape(-1, len(AHEAD_S), 2)


def gradients(weights: Weights, inputs: Array, vectors: Array, moves: Array) -> tuple[Weights, float]:
    """Of the mean distance. Slow joints count for more, since an error there is seen as shimmer."""
    first = np.maximum(inputs @ weights["first"] + weights["first_bias"], 0)
    second = np.maximum(first @ weights["second"] + weights["second_bias"], 0)
    gains = (second @ weights["gains"] + weights["gains_bias"]).reshape(len(inputs), SHAPES, -1)
    amounts = gains @ vectors
    errors = weights["shapes"] @ amounts - moves
    distances = np.sqrt(errors[..., 0] ** 2 + errors[..., 1] ** 2 + 1e-6)
    emphasis = 1 / np.sqrt(np.hypot(vectors[:, 0, :1], vectors[:, 0, 1:]) + 0.15)
    d_errors = errors * (IMPORTANCE * emphasis / distances / len(inputs))[..., None]
    d_gains = (weights["shapes"].T @ d_errors @ vectors.swapaxes(1, 2).copy()).reshape(len(inputs), -1)
    d_second = (d_gains @ weights["gains"].T) * (second > 0)
    d_first = (d_second @ weights["second"].T) * (first > 0)
    result: Weights = {"shapes": np.tensordot(d_errors, amounts, ([0, 2], [0, 2]))}
    for name, before, after in ("first", inputs, d_first), ("second", first, d_second), ("gains", second, d_gains):
        result[name], result[name + "_bias"] = before.T @ after, after.sum(0)
    return result, float(distances[:, 1:3].mean())


def train(inputs: Array, vectors: Array, moves: Array, steps: int, random: Generator) -> Weights:
    """With AdamW. The inputs are standardised in place, and that is folded into the first layer."""
    middle, spread = inputs[::16].mean(0), np.maximum(inputs[::16].std(0), 0.3)
    inputs -= middle
    inputs /= spread
    sizes = [inputs.shape[1], *HIDDEN, SHAPES * vectors.shape[1]]
    weights: Weights = {}
    for name, before, after in zip(["first", "second", "gains"], sizes, sizes[1:], strict=False):
        weights[name] = random.normal(0, 0 if name == "gains" else before**-0.5, (before, after))
        weights[name + "_bias"] = np.zeros(after)
    knots, reach = np.array([0, 0.03, 0.06, 0.15, 0.3]), np.array([0.02, 0.04, 0.07, 0.15, 0.25])
    weights["shapes"] = np.stack([np.interp(AHEAD_S, knots, row) for row in np.diag(reach)], 1)
    weights = {name: value.astype(np.float32) for name, value in weights.items()}
    means, squares = ({name: np.zeros_like(value) for name, value in weights.items()} for _ in range(2))
    error = 0.0
    for step in range(1, steps + 1):
        rows = random.integers(len(inputs), size=BATCH)
        slopes, distance = gradients(weights, inputs[rows], vectors[rows], moves[rows])
        rate = 4e-3 * min(step / 200, 1 - step / steps) * (1 - 0.99**step) ** 0.5
        for name, slope in slopes.items():
            means[name] += 0.1 * (slope - means[name])
            squares[name] += 0.01 * (slope**2 - squares[name])
            change = means[name] / (np.sqrt(squares[name]) + 1e-9)
            weights[name] -= rate * (0.02 * change if name == "shapes" else change + 0.02 * weights[name])
        error += distance
        if step % 2000 == 0:
            print(f"step {step}: {error / 2000:.4f} trunks off at 30 to 60 ms", flush=True)
            error = 0.0
    weights["first"] /= spread[:, None]
    weights["first_bias"] -= middle @ weights["first"]
    return weights


def write(weights: Weights, file: Path) -> None:
    lines = ["// Written by scripts/train_pose_network.py. Trained on generated motion and on data from"]
    lines.append("// mocap.cs.cmu.edu, funded by NSF; BVH conversion by Bruce Hahne.")
    for name, values in weights.items():
        numbers = [f"{value:.{7 if name == 'whitening' else 5}f}F," for value in values.ravel()]
        lines.append(f"constexpr std::array<float, {len(numbers)}> {name}{{")
        lines += ["    " + " ".join(numbers[start : start + 10]) for start in range(0, len(numbers), 10)]
        lines.append("};")
    file.write_text("\n".join(lines) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("dances", type=Path)
    parser.add_argument("--leave-out", help="a take's name, as in cmu05_20")
    parser.add_argument("--output", type=Path, default=Path(__file__).parent.parent / "track/pose_weights.inc")
    parser.add_argument("--clips", type=int, default=6000)
    parser.add_argument("--steps", type=int, default=24000)
    args = parser.parse_args()
    files = sorted(args.dances.glob("*.csv"))
    captured = [read_take(file) for file in files if file.stem != args.leave_out]
    if not captured or (args.leave_out and len(captured) == len(files)):
        parser.error(f"{args.dances} must hold a take to train on, and any that is to be left out")

    random = np.random.default_rng(1)
    generated = [generate_take(random) for _ in range(80)]
    states = []
    for _ in range(0, args.clips, 200):
        clips = [make_clip(captured if random.random() < 0.7 else generated, ASKED, random) for _ in range(200)]
        states.append(remember(clips, random))
    velocities = np.concatenate([state["velocities"] for state in states[:5]]).swapaxes(2, 3)
    whitening = np.linalg.inv(np.linalg.cholesky(np.cov(velocities.reshape(-1, len(MEMORIES_S)).T))).astype(np.float32)
    described = [describe(state, whitening) for state in states]
    inputs, vectors, moves = (np.concatenate(parts) for parts in zip(*described, strict=True))
    del described, states
    write({"whitening": whitening} | train(inputs, vectors, moves, args.steps, random), args.output)


if __name__ == "__main__":
    main()
