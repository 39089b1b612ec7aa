from typing import NamedTuple

import pytest

from hlac import scenes
from support.commands import run


class Trained(NamedTuple):
    model: object
    data: object
    scenes: list

    def image(self, index):
        return self.data / "images" / f"{index:03}.png"


def trained(folder, made, *options):
    scenes.write_dataset(folder / "data", made)
    run("train", folder / "data", "-o", folder / "model.hlac", *options)
    return Trained(folder / "model.hlac", folder / "data", made)


@pytest.fixture(scope="session")
def counter(tmp_path_factory):
    made = scenes.trays(24, size=(96, 72), most=8)
    return trained(tmp_path_factory.mktemp("counter"), made, "--method", "sum")


@pytest.fixture(scope="session")
def classifier(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("classifier"), scenes.shapes(30))
