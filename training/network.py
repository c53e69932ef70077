"""A small one-level YOLO with four keypoints, which exports in the layout of an Ultralytics pose model."""

import torch
import torch.nn.functional as F
from scenes import CLASSES
from torch import Tensor, nn

STRIDE = 8
KEYPOINTS = 4
EXPORT_HEIGHT, EXPORT_WIDTH = 256, 320


def conv(channels: int, filters: int, size: int = 3, stride: int = 1) -> nn.Module:
    layer = nn.Conv2d(channels, filters, size, stride, size // 2, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(filters), nn.ReLU())


class Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.branch = nn.Sequential(conv(channels, channels // 2, 1), conv(channels // 2, channels))

    def forward(self, x: Tensor) -> Tensor:
        return x + torch.as_tensor(self.branch(x))


def cell_centres(height: int, width: int) -> Tensor:
    """As [1, x and y, cell], in cells."""
    rows, columns = torch.meshgrid(torch.arange(height), torch.arange(width), indexing="ij")
    return torch.stack([columns, rows]).view(1, 2, -1) + 0.5


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(conv(3, 12, 3, 2), conv(12, 24, 3, 2), Residual(24), conv(24, 40, 3, 2), Residual(40))
        self.middle = nn.Sequential(conv(40, 64, 3, 2), Residual(64))
        self.coarse = nn.Sequential(conv(64, 96, 3, 2), Residual(96), Residual(96), conv(96, 48, 1))
        self.merge_middle = nn.Sequential(conv(112, 48, 1), conv(48, 48))
        self.merge_fine = nn.Sequential(conv(88, 48, 1), conv(48, 48), Residual(48))
        self.sides = nn.Conv2d(48, 4, 1)
        self.classes = nn.Conv2d(48, len(CLASSES), 1)
        self.corners = nn.Conv2d(48, 2 * KEYPOINTS, 1)
        assert self.classes.bias is not None
        nn.init.constant_(self.classes.bias, -4)

    def forward(self, image: Tensor) -> Tensor:
        """For each cell: the box's corners, the classes' scores and the keypoints. In training, scores are logits."""
        fine = self.fine(image)
        middle = self.middle(fine)
        middle = self.merge_middle(torch.cat([F.interpolate(self.coarse(middle), scale_factor=2), middle], 1))
        features = self.merge_fine(torch.cat([F.interpolate(middle, scale_factor=2), fine], 1))
        with torch.autocast(image.device.type, enabled=False):
            sides, scores, corners = (
                head(features.float()).flatten(2) for head in (self.sides, self.classes, self.corners)
            )
        centres = cell_centres(int(features.shape[2]), int(features.shape[3]))
        boxes = torch.cat([centres - sides[:, :2], centres + sides[:, 2:]], 1) * STRIDE
        points = (2 * corners + centres.repeat(1, KEYPOINTS, 1)) * STRIDE
        return torch.cat([boxes, scores if self.training else scores.sigmoid(), points], 1)
