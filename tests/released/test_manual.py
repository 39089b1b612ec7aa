"""The examples in the manual of hlac 0.1.0 that need no board, as they stood. Never edit one."""

import doctest
import subprocess
from pathlib import Path

import numpy as np
from PIL import Image

import hlac
from hlac import scenes
from hlac.data.images import read_image
from hlac.plates import build_model
from support.released import FILES, copy_model, objects, recorded, typed

PREDICTION = {"file", "outputs", "raw", "unfamiliar"}
SUMMARY = {"error", "baseline_error", "exact_share", "unfamiliar"}
VERDICT = {
    "expected_error",
    "baseline_error",
    "exact_share",
    "instructions_per_pixel",
    "instructions_per_frame",
    "suspect_labels",
    "advice",
}
LETTERS = """\
K line 0,0 0,100  line 60,0 0,62  line 22,42 65,100
C curve 60,15 35,0 8,15 0,50 8,85 35,100 60,85
"""
C_USE = """\
#include "hlac.h"

static hlac_reader reader; /* all the RAM that the model needs, bar the stack */

#include <stdio.h>
static uint8_t frame[320 * 240];
int main(void) {
if (!fread(frame, sizeof frame, 1, stdin)) return 1;

hlac_result result;
hlac_error error = hlac_init(&reader, 320, 0);
if (!error) error = hlac_read(&reader, frame, sizeof frame, 240, &result);
if (error) puts(hlac_error_text(error));
else printf("%s: %d\\n", hlac_names[0], (int)hlac_to_count(result.outputs[0]));

return HLAC_ERR_WIDTH + HLAC_ERR_HEIGHT + HLAC_ERR_STRIDE + HLAC_ERR_BUFFER + HLAC_ERR_ORDER
    + HLAC_ERR_FIRST_FRAME + HLAC_ERR_OVERFLOW != -28;
}
"""


def small_trays(number=8, **options):
    return scenes.trays(number, seed=101, size=(64, 48), most=5, **options)


def test_commands():
    typed("hlac demo")
    assert Path("hlac-demo/demo.png").is_file()
    typed("hlac train hlac-demo/train -o seeds.hlac --report seeds.html")
    (verdict,) = objects("hlac train hlac-demo/train -o pico.hlac --board pico --budget 8 --json")
    assert verdict.keys() >= VERDICT

    typed("hlac evaluate seeds.hlac hlac-demo/new --report check.html")
    assert all(Path(page).is_file() for page in ("seeds.html", "check.html"))
    (summary,) = objects("hlac evaluate seeds.hlac hlac-demo/new --json-summary")
    assert summary.keys() >= SUMMARY
    first, *_ = objects("hlac evaluate seeds.hlac hlac-demo/new --json")
    assert first.keys() >= PREDICTION | {"truth"}

    typed("hlac predict seeds.hlac hlac-demo/new --overlay seen")
    assert Path("seen/000.overlay.png").is_file()
    (one,) = objects("hlac predict seeds.hlac hlac-demo/new/images/000.png --on cortex-m0 --json")
    assert one.keys() >= PREDICTION | {"instructions"}

    (counts,) = objects("hlac features hlac-demo/new/images/000.png --threshold 100 --json")
    assert len(counts["features"]) == 25
    assert counts["features"][0] == (read_image(counts["file"]) >= 100).sum()

    typed("hlac verify seeds.hlac hlac-demo/new/images/000.png")
    (proof,) = objects("hlac verify seeds.hlac hlac-demo/new/images/000.png --on host --json")
    assert (proof["identical"], proof["differences"]) == (True, {})

    typed("hlac info seeds.hlac")
    (about,) = objects("hlac info seeds.hlac --json")
    assert about["model_bytes"] == Path("seeds.hlac").stat().st_size
    for core in "cortex-m0", "cortex-m4", "rv32":
        assert about["cores"][core].keys() >= {"code_bytes", "runtime_bytes", "ram_bytes"}


def test_the_options_of_train():
    scenes.write_dataset("data", small_trays(colour=True), dots=True)
    Path("data/split.csv").write_text("file,split\n" + "".join(f"00{k},train\n" for k in range(6)))
    options = "--task count --paper --width 32 --format yuv422 --roi 0,0,60,40 --max-width 99"
    (about,) = objects(f"hlac train data/labels.csv -o m.hlac {options} --split train --json")
    assert (about["images"], about["format"], about["max_width"]) == (6, "yuv422", 99)


def test_readme():
    scenes.write_dataset("photos", small_trays())
    Image.fromarray(small_trays(9)[-1].image).save("new.jpg")
    typed("hlac train photos/ -o seeds.hlac --report seeds.html   # pictures and a labels.csv")
    typed("hlac predict seeds.hlac new.jpg --overlay seen/")
    typed("hlac verify seeds.hlac new.jpg                         # the same bits on every target")
    assert Path("seen/new.overlay.png").is_file()


def test_python():
    failed, attempted = doctest.testfile(str(Path(__file__).with_name("python.txt")), False)
    assert (failed, attempted > 25) == (0, True)


def test_python_names_in_the_text():
    from hlac.progress import progress

    trays = small_trays()
    images, counts = [tray.image for tray in trays], [tray.counts["seeds"] for tray in trays]
    dots = [tray.dots[:, :2] for tray in trays]
    model = hlac.train(images, counts, task="count", dots=dots, progress=progress, paper=True)
    for name in "expected_error", "baseline_error", "exact_share", "advice", "held_out":
        assert getattr(model.verdict, name) is not None
    assert model.verdict.instructions_per_pixel > 0
    assert hlac.Model(model.data).verdict is None
    assert model.predict(images[0]).report().keys() >= PREDICTION - {"file"}
    assert issubclass(hlac.HlacError, ValueError)


def test_recognition():
    for folder, seed in ("parts", 101), ("more-parts", 102):
        for index, shape in enumerate(scenes.shapes(9, seed, (32, 32))):
            Path(folder, shape.label).mkdir(parents=True, exist_ok=True)
            Image.fromarray(shape.image).save(f"{folder}/{shape.label}/{index}.png")
    Image.fromarray(shape.image).save("new.png")
    typed("hlac train parts -o parts.hlac")
    typed("hlac predict parts.hlac new.png")
    typed("hlac evaluate parts.hlac more-parts    # with the confusions")
    (one,) = objects("hlac predict parts.hlac new.png --json")
    assert one.keys() >= {"label", "margin", "raw", "unfamiliar"}
    (summary,) = objects("hlac evaluate parts.hlac more-parts --json-summary")
    assert summary.keys() >= SUMMARY | {"confusions"}
    assert hlac.load("parts.hlac").design.notes["deviation"] > 0
    typed("hlac train parts -o paper.hlac --paper --dimensions 2")


def test_measuring():
    trays = small_trays()
    scenes.write_dataset("trays", trays)
    rows = [f"{k:03}.png,{t.area / 10:.1f},{t.area / 1337:.3f}\n" for k, t in enumerate(trays)]
    Path("trays/labels.csv").write_text("file,area_mm2,mass_g\n" + "".join(rows))
    typed("hlac train trays -o trays.hlac --task measure")
    assert hlac.load("trays.hlac").predict(trays[0].image).outputs.keys() == {"area_mm2", "mass_g"}


def test_a_conveyor_on_a_computer():
    copy_model("conveyor", "belt.hlac")
    path, then = next(iter(recorded("conveyor").items()))
    rows = read_image(path)

    from hlac.native import kernel
    from hlac_device.conveyor import Conveyor

    belt = Conveyor(hlac.load("belt.hlac").data, width=128, kernel=kernel())
    belt.feed(rows.ravel(), len(rows))  # a uint8 array, as often as rows arrive
    assert belt.totals() == then["outputs"]
    belt.reset()
    assert belt.totals() == {"seeds": 0}


def test_c_export():
    copy_model("count", "parts.hlac")
    (tray,) = scenes.trays(1, seed=101, size=(320, 240))
    expected = "seeds: {seeds}".format(**hlac.load("parts.hlac").predict(tray.image).outputs)
    typed("hlac export parts.hlac --format c -o hlac")
    Path("hlac/frame.raw").write_bytes(tray.image.tobytes())
    Path("hlac/use.c").write_text(C_USE)
    for script in (
        "cc -O2 -Isrc src/*.c examples/desktop/main.c -o example && ./example 320 < frame.raw",
        "cc -Isrc src/*.c use.c -o use && ./use < frame.raw",
    ):
        printed = subprocess.check_output(script, shell=True, cwd="hlac", text=True)
        assert printed.splitlines()[0] == expected
    typed("hlac export parts.hlac --format c -o hlac --pixels rgb565le --width 160")


def test_plates():
    image = read_image(FILES / "plate/0.png")
    Image.fromarray(image).save("photo.jpg", quality=95)
    Path("scans").mkdir()
    Image.fromarray(image).save("scans/7.png")
    Path("letters.txt").write_text(LETTERS)

    assert typed("hlac plate photo.jpg").startswith("photo.jpg: 7")
    typed("hlac plate photo.jpg --picture why.png    # the clusters, templates and every score")
    assert Path("why.png").is_file()
    (read,) = objects("hlac plate scans/ --json --on micropython")
    assert (read["figure"], len(read["plate"])) == ("7", 4)
    fields = {"cluster", "reading", "score", "margin", "salience", "legible"}
    assert read["interpretations"][0].keys() >= fields
    typed("hlac export plates --board esp32s3 -o out/")
    typed("hlac plate photo.jpg --templates letters.txt")
    typed("hlac plate --templates letters.txt --save-model reader.hlac")
    assert {"7", "K", "C"} <= set(objects("hlac info reader.hlac --json")[0]["names"])
    typed("hlac plate photo.jpg --templates letters.txt --no-digits")
    typed("hlac verify reader.hlac photo.jpg --on host")

    result = hlac.plate(image)  # an (h, w, 3) RGB array
    assert (result.figure, result.plate) == ("7", read["plate"])
    assert result.interpretations == read["interpretations"]
    assert hlac.plate(np.array(image), build_model("letters.txt")).figure == "7"


def test_boards_and_their_exports():
    names = {board["name"] for board in objects("hlac boards --json")}
    generic = "cortex-m0", "cortex-m3", "cortex-m4", "rv32", "esp32-riscv", "xtensa", "x64"
    assert names >= {"openmv", "openmv-wide", "esp32s3", "pico", "pico2", "pico2-riscv", "virtual"}
    assert names >= {f"generic-{core}" for core in generic}
    copy_model("count-pico", "parts.hlac")
    typed("hlac export parts.hlac --board pico2 -o parts-pico2")
    typed("hlac export parts.hlac --board pico2 -o parts-pico2 --viper")
    written = {path.name for path in Path("parts-pico2").iterdir()}
    assert written >= {"main.py", "hlac_board.py", "hlac_a", "hlac_b", ".hlac-files"}
