#!/usr/bin/env python3
"""Checks `followspot detect` against ONNX Runtime on any Ultralytics export, even one with random weights.

usage: compare_with_onnxruntime.py FOLLOWSPOT BACKEND IMAGE MODEL.onnx...

Needs numpy, onnxruntime and opencv-python. Each of our best detections must be among ONNX Runtime's own
outputs: box and keypoints within 1.5 px, score within 0.02. Exits with 1 if any is not.
"""

import ast
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import numpy.typing as npt
import onnxruntime

Array = npt.NDArray[Any]
PIXELS, SCORE = 1.5, 0.02


def letterbox(image: Array, height: int, width: int) -> tuple[Array, float, Array]:
    """The network's input, with the scale and the offset of the image in it."""
    scale = min(height / image.shape[0], width / image.shape[1])
    inner = cv2.resize(image, (round(image.shape[1] * scale), round(image.shape[0] * scale)))
    top, left = (height - inner.shape[0]) // 2, (width - inner.shape[1]) // 2
    canvas = np.full((height, width, 3), 114, np.float32)
    canvas[top : top + inner.shape[0], left : left + inner.shape[1]] = inner
    return canvas[None, :, :, ::-1].transpose(0, 3, 1, 2) / 255, scale, np.array([left, top], np.float32)


def candidates(output: Array, classes: int, listed: bool, class_id: int) -> tuple[Array, Array, Array]:
    """Corners, scores and the remaining columns of one class."""
    if listed:
        rows = output[output[:, 5] == class_id]
        return rows[:, :4], rows[:, 4], rows[:, 6:]
    rows = output.T
    corners = np.hstack([rows[:, :2] - rows[:, 2:4] / 2, rows[:, :2] + rows[:, 2:4] / 2])
    return corners, rows[:, 4 + class_id], rows[:, 4 + classes :]


def worst_error(model: str, image: Array, detections: list[dict[str, list[float]]]) -> float:
    """In tolerances: at most 1 passes."""
    session = onnxruntime.InferenceSession(model)
    metadata, entry = session.get_modelmeta().custom_metadata_map, session.get_inputs()[0]
    blob, scale, offset = letterbox(image, *ast.literal_eval(metadata["imgsz"]))
    blob = blob.astype(np.float16 if "16" in entry.type else np.float32)
    output = session.run(None, {entry.name: blob})[0][0].astype(np.float32)
    listed = output.shape[0] == 300
    worst = 0.0
    for found in detections:
        classes = len(ast.literal_eval(metadata["names"]))
        corners, scores, rest = candidates(output, classes, listed, int(np.array(found["class"])))
        boxes = np.clip((corners.reshape(-1, 2, 2) - offset) / scale, 0, image.shape[1::-1]).reshape(-1, 4)
        errors = np.maximum(np.abs(boxes - found["box"]).max(1) / PIXELS, np.abs(scores - found["score"]) / SCORE)
        if "keypoints" in found:
            points = (rest.reshape(len(rest), len(found["keypoints"]), -1)[..., :2] - offset) / scale
            errors = np.maximum(errors, np.abs(points - np.array(found["keypoints"])[:, :2]).max((1, 2)) / PIXELS)
        worst = max(worst, float(errors.min(initial=np.inf)))
    return worst


def main() -> int:
    if len(sys.argv) < 5:
        sys.exit(__doc__)
    program, backend, image, *models = sys.argv[1:]
    failures = 0
    for model in models:
        command = [program, "detect", "--model", model, "--backend", backend, "--threshold", "0.001", "--max", "10"]
        run = subprocess.run([*command, "--json", image], capture_output=True, text=True, check=False)
        detections = json.loads(run.stdout)["detections"] if run.returncode == 0 else []
        error = worst_error(model, np.asarray(cv2.imread(image)), detections) if detections else np.inf
        failures += error > 1
        verdict = f"{error:.2f} of the tolerance" if detections else run.stderr.strip()
        print("ok  " if error <= 1 else "FAIL", Path(model).name, verdict, flush=True)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
