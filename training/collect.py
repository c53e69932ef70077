#!/usr/bin/env python3
"""Collects photographs and cut-outs for training from Debian 12's packages. Needs apt-get and Pillow.

docs/models.md credits the packages. Add only pictures whose licence allows commercial use.
"""

import argparse
import io
import re
import subprocess
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from PIL import Image  # type: ignore[import-not-found, unused-ignore]

PHOTO_SIDE, CUTOUT_SIDE = 320, 192
SMALLEST_SIDE = {"photos": 150, "people": 60, "things": 60, "balls": 30}
HELD_OUT_EVERY = 8

# Anything this round would teach the network that a ball is not one.
ROUND = (
    "ball(?!erina)|soccer|apple|orange|mandarine|apricot|peach|pomegranate|granny|cherr|blueberry|citrus|lime|slice"
    "|prune|kiwi|pumpkin|melon|tomato|onion|cabbage|pudding|bulb|manhole|button|moon|egg"
)


@dataclass(frozen=True)
class Source:
    package: str
    kind: str
    paths: str  # A regular expression.


SOURCES = (
    Source("scratch", "photos", r"Media/Backgrounds/\w+/"),
    Source("scratch", "people", r"Media/Costumes/People/"),
    Source("scratch", "things", r"Media/Costumes/(Animals|Things|Transportation)/"),
    Source("scratch", "balls", r"Things/(baseball1|basketball|beachball1|soccer1|tennisball)\.png"),
    Source("gcompris-qt-data", "photos", r"/(categorization|chronos|clickgame|details|erase|explore_\w+)\.rcc"),
    Source("gcompris-qt-data", "people", r"/leftright\.rcc"),
    Source("tuxpaint-data", "photos", r"/templates/\w+\.jpg"),
    Source("tuxpaint-stamps-default", "people", r"stamps/people/fireman"),
    Source("tuxpaint-stamps-default", "things", r"stamps/(animals|clothes|food|hobbies|household|plants|vehicles)/"),
    Source("tuxpaint-stamps-default", "things", r"stamps/(town/(houses|monuments)|symbols/(chess|alphabets/asl))/"),
    Source("tuxpaint-stamps-default", "balls", r"sports/(basketball|cricketball|soccer|tennis_ball|volleyball)\.png"),
    Source("wesnoth-1.16-data", "people", r"core/images/portraits/(humans|elves|dwarves|dunefolk)/"),
    Source("mate-backgrounds", "photos", r"/nature/|/Elephants\.jpg"),
    Source("lomiri-wallpapers-16.04", "photos", r"/backgrounds/"),
    Source("plasma-workspace-wallpapers", "photos", r"/images/2560x1600\.jpg"),
    Source("python3-skimage", "photos", r"data/(astronaut|brick|camera|chelsea|coffee|grass|gravel|rocket|text)\."),
)


def unpacked(package: str, cache: Path) -> Path:
    folder = cache / package
    if not folder.exists():
        subprocess.run(["apt-get", "download", package], cwd=cache, check=True)
        subprocess.run(["dpkg", "-x", next(cache.glob(f"{package}_*.deb")), folder], check=True)
    return folder


def pictures_in(file: Path) -> Iterator[Image.Image]:
    if file.suffix in (".jpg", ".png", ".gif"):
        yield Image.open(file)
    elif file.suffix == ".rcc":
        # A Qt resource file holds WebP pictures as they are.
        content = file.read_bytes()
        for header in re.finditer(rb"RIFF(....)WEBP", content, re.DOTALL):
            end = header.start() + 8 + int.from_bytes(header[1], "little")
            yield Image.open(io.BytesIO(content[header.start() : end]))


def prepared(picture: Image.Image, kind: str) -> Image.Image | None:
    """The picture at the size that training reads, or None if it does not suit its kind."""
    picture = picture.convert("RGBA")
    alpha = picture.getchannel("A")
    opaque = sum(alpha.histogram()[128:]) > 0.97 * picture.width * picture.height
    if opaque != (kind == "photos"):
        return None
    picture = picture.crop(alpha.point(lambda value: 255 * (value > 127)).getbbox())
    if (min if opaque else max)(picture.size) < SMALLEST_SIDE[kind]:
        return None
    if kind == "balls":
        return picture.resize((CUTOUT_SIDE, CUTOUT_SIDE))
    scale = PHOTO_SIDE / min(picture.size) if opaque else CUTOUT_SIDE / max(picture.size)
    picture = picture.resize((round(picture.width * scale), round(picture.height * scale)))
    return picture.convert("RGB") if opaque else picture


def split_of(subject: str) -> str:
    return "validation" if zlib.crc32(subject.encode()) % HELD_OUT_EVERY == 0 else "training"


def collect(source: Source, cache: Path, output: Path) -> None:
    root = unpacked(source.package, cache)
    for file in sorted(root.rglob("*")):
        path = file.relative_to(root).as_posix()
        if file.is_symlink() or not file.is_file() or not re.search(source.paths, path):
            continue
        if source.kind != "balls" and re.search(ROUND, file.stem, re.IGNORECASE) and "Sports" not in path:
            continue
        for index, original in enumerate(pictures_in(file)):
            if (picture := prepared(original, source.kind)) is None:
                continue
            name = f"{source.package}-{file.stem}-{zlib.crc32(path.encode()):08x}-{index}"
            # Files such as dan1 and dan2 show one subject, so they stay on one side of the split.
            numbered = file.suffix == ".rcc" or file.stem[0].isdigit()
            split = split_of(name if numbered else re.split(r"[-_\d]", file.stem)[0])
            # There are too few balls to hold any out.
            folder = output / "balls" if source.kind == "balls" else output / split / source.kind
            folder.mkdir(parents=True, exist_ok=True)
            picture.save(folder / f"{name}.webp", quality=85, method=2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--cache", type=Path, default=Path(".cache/packages"), help="where packages are unpacked")
    arguments = parser.parse_args()
    arguments.cache.mkdir(parents=True, exist_ok=True)
    for source in SOURCES:
        collect(source, arguments.cache, arguments.output)
    for folder in sorted({file.parent for file in arguments.output.rglob("*.webp")}):
        print(f"{folder}: {len(list(folder.iterdir()))}")


if __name__ == "__main__":
    main()
