"""Telling which form a dataset's labels take, and reading them."""

import os
import re
from pathlib import Path

from hlac.data.folders import is_image
from hlac.data.labels import Annotations, counted
from hlac.data.problems import some
from hlac.data.readers.class_folders import has_class_folders, read_class_folders
from hlac.data.readers.coco import coco_entries, is_coco
from hlac.data.readers.dots_csv import attach_dots, holds_dots, labels_from_dots, read_dots
from hlac.data.readers.json_files import read_json
from hlac.data.readers.labelme import is_labelme, labelme_entries
from hlac.data.readers.labels_csv import read_labels
from hlac.data.readers.rows import open_table
from hlac.data.readers.voc import read_voc
from hlac.data.readers.yolo import read_yolo
from hlac.data.source import Source
from hlac.data.text import fold, read_text
from hlac.task import Task
from hlac_spec.errors import HlacError

CAMERA_FILE = "camera.json"
_LABEL_TABLES = "labels.csv", "labels.tsv", "labels.csv.csv", "labels.csv.txt"
_WORKBOOKS = ".xlsx", ".xls", ".xlsm", ".ods", ".numbers"
_EXPECTED = (
    "a dataset is a folder with labels.csv (file,count or file,label), one sub-folder a class, "
    "or YOLO, COCO, Pascal VOC or Labelme files"
)


def _from_table(source: Source, path: Path, task: Task | None) -> Annotations:
    table = open_table(source, path)
    if holds_dots(path, table):
        return labels_from_dots(source, path, read_dots(source, path, table))
    dots_path = source.at_root("dots.csv", "dots.tsv")
    labels = read_labels(source, path, table, task, has_dots=dots_path is not None)
    if dots_path and labels.task == Task.COUNT:
        attach_dots(source, labels, read_dots(source, dots_path, open_table(source, dots_path)))
    return labels


def _from_json(source: Source, paths: list[Path]) -> Annotations | None:
    found = []
    for path in paths:
        with source.checking("faulty label files", source.name(path)):
            document = read_json(path)
            if isinstance(document, dict) and is_coco(document):
                found.append(coco_entries(source, path, document))
            elif isinstance(document, dict) and is_labelme(document):
                found.append(labelme_entries(source, path, document))
    return counted([entry for entries in found for entry in entries]) if found else None


def _is_about_images(source: Source, path: Path) -> bool:
    try:
        cells = re.split(r'[\t;,|"\r\n]', read_text(path)[:10_000])
    except HlacError:
        return False
    return any(source.names_image(cell) for cell in cells)


def _only_table(source: Source, tables: list[Path]) -> Path:
    if len(tables) > 1:
        listed = some(map(source.name, tables))
        raise HlacError(f"{source.root} holds the tables {listed}: give the path of one of them")
    source.notices.append(f"The labels come from {source.name(tables[0])}.")
    return tables[0]


def _workbook_error(path: Path) -> HlacError:
    return HlacError(f"{path} is a workbook: save its sheet as CSV, named labels.csv")


def _from_folder(source: Source, task: Task | None) -> Annotations | None:
    if path := source.at_root(*_LABEL_TABLES):
        return _from_table(source, path, task)
    documents = [path for path in source.with_suffix(".json") if path.name != CAMERA_FILE]
    if labels := _from_json(source, documents) or read_voc(source) or read_yolo(source):
        return labels
    tables = [path for path in source.with_suffix(".csv", ".tsv") if fold(path.stem) != "split"]
    tables += filter(None, [source.at_root("labels.txt")])
    if has_class_folders(source):  # which a spreadsheet about something else must not hide
        tables = [path for path in tables if _is_about_images(source, path)]
    if tables := [path for path in tables if fold(path.stem) != "dots"] or tables:
        return _from_table(source, _only_table(source, tables), task)
    labels = read_class_folders(source, task)
    for path in source.with_suffix(*_WORKBOOKS):
        if labels is None or fold(path.stem) == "labels":
            raise _workbook_error(path)
    return labels


def _from_file(source: Source, path: Path, task: Task | None) -> Annotations | None:
    if fold(path.suffix) == ".json":
        return _from_json(source, [path])
    if fold(path.suffix) in (".yaml", ".yml"):
        return read_yolo(source, path)
    return _from_table(source, path, task)


def open_source(path: Path) -> Source:
    """The folder of the dataset at `path`, which is that folder or a label file in it."""
    if os.path.isdir(path):
        source = Source(path)
        # Unpacking an archive often leaves the dataset one folder down.
        tables = [file for file in source.files if fold(file.name) in _LABEL_TABLES]
        home = tables[0].parent if len(tables) == 1 else path
        is_whole = home != path and all(file.is_relative_to(home) for file in source.all_images)
        return Source(home) if is_whole else source
    if not os.path.isfile(path):
        raise HlacError(f"{path}: there is no such folder or file")
    if fold(path.suffix) in _WORKBOOKS:
        raise _workbook_error(path)
    if fold(path.suffix) in (".zip", ".tar", ".gz", ".tgz", ".7z"):
        raise HlacError(f"{path} is an archive: unpack it, and give the folder")
    if is_image(path) or fold(path.suffix) == ".xml":
        raise HlacError(f"{path} is a single file of a dataset: give the folder")
    is_filed = fold(path.parent.name) in ("annotations", "labels")
    source = Source(path.parent)
    return Source(path.parent.parent) if is_filed and not source.images else source


def discover_labels(source: Source, path: Path, task: Task | None) -> Annotations:
    """Read the labels of the dataset at `path`. Problems in them are noted in `source`."""
    labels = _from_folder(source, task) if path.is_dir() else _from_file(source, path, task)
    if labels is None:
        source.problems.raise_if_any(source.root)
        raise HlacError(f"{path} holds no {'labels' if source.images else 'images'}: {_EXPECTED}")
    if task == Task.MEASURE:
        labels.task = Task.MEASURE
    elif task not in (None, labels.task):
        raise HlacError(f"the labels in {path} mark objects, which gives counts and not classes")
    return labels
