"""Short clips of dancing as a pose detector would report them, for train_pose_network.py.

The motion is captured (mocap.cs.cmu.edu, funded by NSF; BVH conversion by Bruce Hahne) or generated here. Lengths are
in trunks, from the shoulders to the hips, and joints are in COCO's order.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Array = NDArray[np.floating]

TAKE_HZ = 120
FRAMES = 72
AHEAD_S = 0.03 * np.arange(11)
PARENTS = np.array([5, 0, 0, 0, 0, 11, 12, 5, 6, 7, 8, 5, 6, 11, 12, 13, 14])
LIMBS = [(5, 7, 9), (6, 8, 10), (11, 13, 15), (12, 14, 16)]


@dataclass
class Clip:
    times: Array  # [frame]
    seen: Array  # [frame, joint, xy]
    asked: NDArray[np.int64]  # The frames from which it is to be predicted.
    truth: Array  # [asked, ahead, joint, xy]


def read_take(file: Path) -> Array:
    joints = np.loadtxt(file, delimiter=",", skiprows=1)[:, 1:].reshape(-1, 17, 3)
    trunk = np.linalg.norm(joints[:, 5:7].mean(1) - joints[:, 11:13].mean(1), axis=1).mean()
    return np.asarray(joints / trunk)


def at(rows: Array, places: Array) -> Array:
    """Interpolates between rows, and holds the first and the last."""
    places = np.clip(places, 0, len(rows) - 1.001)
    first = places.astype(int)
    share = (places - first).reshape(places.shape + (1,) * (rows.ndim - 1))
    return np.asarray(rows[first] * (1 - share) + rows[first + 1] * share)


def generate_take(random: Generator) -> Array:
    """A figure that moves from pose to pose on a beat, flowing or with sharp stops."""
    times = np.arange(12 * TAKE_HZ) / TAKE_HZ
    beat_s, sharpness, vigour = random.uniform(0.25, 0.6), random.uniform(0.9, 1.6), random.uniform(0.4, 1.2)

    def signal(size: float, beats: int = 1) -> Array:
        phase = times / (beat_s * beats) + random.uniform(0, 0.4)
        keys = random.normal(0, size * vigour, (int(phase[-1]) + 2, 3))
        share = np.clip((phase % 1 - 0.5) * sharpness + 0.5, 0, 1)
        moved = at(keys, np.floor(phase) + share**3 * (10 - 15 * share + 6 * share**2))
        window = np.hanning(random.integers(7, 40))
        padded = np.pad(moved, ((len(window), len(window)), (0, 0)), "edge")
        smooth = np.stack([np.convolve(axis, window / window.sum(), "same") for axis in padded.T], 1)
        return np.asarray(smooth[len(window) : -len(window)])

    def bone(direction: Array, length: float) -> Array:
        return np.asarray(direction * length / np.sqrt((direction**2).sum(1, keepdims=True) + 0.05))

    up, yaw = np.array([0.0, 0.0, 1.0]), signal(1.0, 3)[:, 0]
    left, front = np.c_[np.cos(yaw), np.sin(yaw), 0 * yaw], np.c_[-np.sin(yaw), np.cos(yaw), 0 * yaw]
    hips = signal(0.6, 4) * [1, 1, 0.3] + signal(0.1)
    neck = hips + bone(up + signal(0.15) + signal(0.2, 2), 1)
    head = neck + bone(up + signal(0.2), 0.4)
    take = np.zeros((len(times), 17, 3))
    take[:, 0] = head + 0.2 * front
    for side, out in enumerate([left, -left]):
        take[:, 1 + side], take[:, 3 + side] = head + 0.16 * front + 0.07 * (out + up), head + 0.15 * out
        take[:, 5 + side], take[:, 11 + side] = neck + 0.36 * out + signal(0.03), hips + 0.2 * out
        arm = out * 0.7 - up * 0.7 + signal(0.6, int(random.integers(1, 3)))
        take[:, 7 + side] = take[:, 5 + side] + bone(arm, 0.6)
        take[:, 9 + side] = take[:, 7 + side] + bone(arm + 0.5 * front + signal(0.7), 0.52)
        leg = signal(0.3, int(random.integers(1, 3))) - up
        take[:, 13 + side] = take[:, 11 + side] + bone(leg, 0.86)
        take[:, 15 + side] = take[:, 13 + side] + bone(leg - up + signal(0.5, 2), 0.86)
    return take


def play(take: Array, times: Array, random: Generator) -> Array:
    """From a random start, at another tempo, perhaps backwards, and perhaps coming to a halt."""
    clock = np.arange(int(times.max() * TAKE_HZ) + 2) / TAKE_HZ
    tempo = np.full(len(clock), np.exp(random.normal(0.05, 0.25)))
    if random.random() < 0.15:
        tempo *= np.clip(0.6 + 1.5 * np.sin(random.uniform(2, 6) * clock + random.uniform(0, 7)), 0, 1.2)
    last = len(take) - 1
    rows = np.cumsum(tempo)
    rows = (rows + random.uniform(0, max(last - rows[-1], 1))) % (2 * last)
    rows = np.minimum(rows, 2 * last - rows)
    return at(take, at(last - rows if random.random() < 0.3 else rows, times * TAKE_HZ))


def dance(takes: list[Array], times: Array, random: Generator) -> Array:
    """One take, in which limbs may come from others, seen from a random direction."""
    joints = play(takes[random.integers(len(takes))], times, random)
    for root, middle, end in LIMBS:
        if random.random() < (0.3 if root < 11 else 0.1):
            other = play(takes[random.integers(len(takes))], times, random)
            joints[:, [middle, end]] = joints[:, [root]] + other[:, [middle, end]] - other[:, [root]]
    turn, tilt = random.uniform(0, 2 * np.pi), random.normal(0.1, 0.35)
    across = [np.cos(turn), np.sin(turn), 0]
    down = [-np.sin(turn) * np.sin(tilt), np.cos(turn) * np.sin(tilt), -np.cos(tilt)]
    return np.asarray(joints @ np.array([across, down]).T)


def wander(shape: tuple[int, ...], kept: float, random: Generator) -> Array:
    """Noise of unit variance, of which each frame keeps a share of the last."""
    values = random.normal(size=shape)
    for frame in range(1, shape[0]):
        values[frame] = kept * values[frame - 1] + np.sqrt(1 - kept**2) * values[frame]
    return values


def detector_errors(random: Generator) -> tuple[Array, Array]:
    """Its jitter, and the errors that last. PoseFilter takes large jumps and swaps out before the network sees them."""
    shape = (FRAMES, 17, 2)
    noise = np.exp(random.normal(np.log(0.009), 0.5))
    if random.random() < 0.45:
        return np.asarray(noise * random.normal(size=shape)), np.zeros(shape)
    trouble = random.uniform(0.1, 1)
    level = noise * np.exp(trouble * (0.4 + wander((FRAMES, 17, 1), 0.93, random)))
    level = np.minimum(level, 0.08)
    jitter = level * 0.6 * random.standard_t(5, shape) + noise * random.uniform(0, 0.5) * wander(
        (FRAMES, 1, 2), 0, random
    )
    lasting = level * random.uniform(0, 2) * wander(shape, 0.85, random)
    for _ in range(random.poisson(30 * trouble**2)):
        start, joint = random.integers(FRAMES), random.integers(17)
        frames, offset = slice(start, start + random.geometric(0.15)), random.normal(0, 0.08, 2)
        lasting[frames, joint] += offset
        if random.random() < 0.4:
            lasting[frames, PARENTS[joint]] += offset * random.uniform(0.3, 1)
    return np.asarray(jitter), np.asarray(lasting)


def make_clip(takes: list[Array], asked_count: int, random: Generator) -> Clip:
    rate_hz = random.choice([60, 30, np.exp(random.uniform(np.log(8), np.log(140)))], p=[0.5, 0.15, 0.35])
    steps = np.ones(FRAMES)
    if random.random() < 0.25:
        steps = random.geometric(random.uniform(0.6, 1), FRAMES) * random.uniform(0.85, 1.15, FRAMES)
        steps[random.integers(FRAMES)] += random.uniform(0, 0.3) * rate_hz
    times = np.cumsum(steps) / rate_hz
    # Few of a show's frames come just after an entrance.
    asked = random.integers(np.where(random.random(asked_count) < 0.2, 1, FRAMES // 3), FRAMES - 4)
    joints = dance(takes, np.r_[times, (times[asked, None] + AHEAD_S).ravel()], random)
    jitter, lasting = detector_errors(random)
    if random.random() < 0.12:
        vigour = random.choice([0, random.uniform(0, 0.3)], p=[0.6, 0.4])
        joints, jitter, lasting = joints[0] + (joints - joints[0]) * vigour, jitter + lasting / 2, 0 * lasting
    # An error that lasts cannot be told from the body, so it counts as the truth.
    later = at(lasting, np.interp(times[asked, None] + AHEAD_S, times, np.arange(FRAMES)))
    return Clip(times, joints[:FRAMES] + jitter + lasting, asked, joints[FRAMES:].reshape(later.shape) + later)
