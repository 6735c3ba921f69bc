"""Makes the screenshots from shipped data, with the embedded judge. It needs chromium on PATH.

python docs/images/make.py
"""

import io
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import sync_playwright

HERE = Path(__file__).resolve().parent
SHOP = HERE.parent.parent / "examples" / "shop" / "suite.yaml"
# The command, the theme, and the last thing to show.
PAGES = {
    "calibration": (["calibrate", "starter", "--rubric", "correctness"], "light", ".chart"),
    "suite": (["run", SHOP, "--agent", "shop:helper_v2"], "dark", ".scroll"),
}

with TemporaryDirectory() as folder, sync_playwright() as playwright:
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-lcd-text"]
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
    for name, (command, theme, last) in PAGES.items():
        file = Path(folder, f"{name}.html")
        subprocess.run([sys.executable, "-m", "judge", *command, "--html", file], cwd=folder, check=False)
        page = browser.new_page(
            viewport={"width": 1000, "height": 1400}, color_scheme=theme, device_scale_factor=1.5
        )
        page.goto(file.as_uri())
        box = page.locator(last).first.bounding_box()
        shot = page.screenshot(clip={"x": 0, "y": 0, "width": 1000, "height": box["y"] + box["height"] + 14})
        Image.open(io.BytesIO(shot)).quantize(128, Image.Quantize.FASTOCTREE).save(
            HERE / f"{name}.png", optimize=True
        )
