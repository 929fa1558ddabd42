"""Play scenes with the real lodger and the stand-ins, and draw each chat at a phone's width.

Usage: python -m scripts.draw_chat FOLDER [SCENE ...] [--strip FILE]

It writes SCENE.html and SCENE.png. They are renderings: Telegram's apps draw the same messages their own way.
docs/chat.png is the strip of coding_run, approval and visuals.
"""

import argparse
import asyncio
import os
import sys
import tempfile
import traceback
from pathlib import Path

from PIL import Image

from device.browser import devtools
from device.browser.diagrams import OFFLINE
from device.browser.page import opened
from scripts.drawing.page import page
from scripts.drawing.scenes import SCENES
from tests.harness import Lodger
from tests.standins import Model, Telegram

PHONE = {"width": 390, "height": 300, "deviceScaleFactor": 2, "mobile": False}
GUTTER = 24


def play(name, folder):
    """Whether it went well. A scene that fails is drawn as far as it got."""
    with tempfile.TemporaryDirectory() as home, Telegram() as telegram, Model() as model:
        lodger, faults = Lodger(Path(home), telegram, model), []
        try:
            SCENES[name](lodger)
        except Exception:
            faults.append(traceback.format_exc())
        finally:
            lodger.kill()
        (folder / f"{name}.html").write_text(page(telegram), "utf-8")
    for fault in (faults := faults + telegram.violations + model.violations):
        print(f"{name}: {fault}", file=sys.stderr)
    return not faults


async def photograph(files):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        async with opened(devtools.find(""), Path(profile), OFFLINE, os.environ) as tab:
            await tab.send("Emulation.setDeviceMetricsOverride", **PHONE)
            for file in files:
                await tab.go(file.resolve().as_uri())
                file.with_suffix(".png").write_bytes(await tab.picture(captureBeyondViewport=True))
                print(file.with_suffix(".png"))


def join(pictures, file):
    """Side by side, each filled out with its background to the height of the tallest."""
    panels = [Image.open(each).convert("RGB") for each in pictures]
    width, height = panels[0].width, max(panel.height for panel in panels)
    strip = Image.new("RGB", ((width + GUTTER) * len(panels) - GUTTER, height), "white")
    for index, panel in enumerate(panels):
        left = (width + GUTTER) * index
        strip.paste(panel.getpixel((0, panel.height - 1)), (left, 0, left + width, height))
        strip.paste(panel, (left, 0))
    strip.quantize(128, Image.Quantize.FASTOCTREE).save(file, optimize=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("scenes", nargs="*", help=f"any of {', '.join(SCENES)}; by default all")
    parser.add_argument("--strip", type=Path, help="also save the scenes side by side, as one small picture")
    arguments = parser.parse_args()
    folder, names = arguments.folder, arguments.scenes or list(SCENES)
    if unknown := set(names) - SCENES.keys():
        parser.error(f"there is no scene named {min(unknown)}. These exist: {', '.join(SCENES)}")
    folder.mkdir(parents=True, exist_ok=True)
    played = [play(name, folder) for name in names]
    asyncio.run(photograph(folder / f"{name}.html" for name in names))
    if arguments.strip:
        join([folder / f"{name}.png" for name in names], arguments.strip)
    return 0 if all(played) else 1


if __name__ == "__main__":
    sys.exit(main())
