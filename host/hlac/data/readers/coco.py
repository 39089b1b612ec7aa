"""COCO labels: one JSON file with lists of images, categories and annotations."""

from pathlib import Path

from hlac.data.labels import Entry, Mark, canvas_of, coordinates, mark_at_centre
from hlac.data.problems import quoted
from hlac.data.readers.json_files import Record, flattened, records
from hlac.data.source import Source, split_named_in
from hlac_spec.errors import HlacError


def is_coco(document: Record) -> bool:
    return {"images", "categories"} <= document.keys()


def _id(record: Record, key: str) -> str:
    return str(record.get(key)).removesuffix(".0")


def _by_id(document: Record, key: str) -> dict[str, Record]:
    found: dict[str, Record] = {}
    for record in records(document, key):
        if found.setdefault(_id(record, "id"), record) != record:
            raise HlacError(f"two {key} have the id {quoted(_id(record, 'id'))}")
    return found


def _mark(annotation: Record, categories: dict[str, Record], where: str) -> Mark:
    category = _id(annotation, "category_id")
    if category not in categories:
        raise HlacError(f"no category has the id {quoted(category)}")
    if annotation.get("iscrowd") in (1, "1"):
        raise HlacError(
            "it marks a crowd, whose count is unknown: mark each object, "
            "or set iscrowd to 0 if it is one"
        )
    box = coordinates(flattened(annotation, "bbox"))
    if len(box) == 4:
        outline = [box[0], box[1], box[0] + box[2], box[1] + box[3]]
    elif not box and annotation.get("segmentation"):
        outline = coordinates(flattened(annotation, "segmentation"))
    else:
        raise HlacError("it needs a bbox of x, y, width and height, or a polygon")
    return mark_at_centre(outline, categories[category].get("name"), where)


def coco_entries(source: Source, path: Path, document: Record) -> list[Entry]:
    """An image that is listed but has no annotation holds no objects."""
    file = source.name(path)
    images, categories = _by_id(document, "images"), _by_id(document, "categories")
    marks: dict[str, list[Mark]] = {image_id: [] for image_id in images}
    for number, annotation in enumerate(records(document, "annotations"), 1):
        where = f"{file} annotation {quoted(annotation.get('id', number))}"
        with source.checking("faulty objects", where):
            if (image_id := _id(annotation, "image_id")) not in images:
                raise HlacError(f"no image has the id {quoted(image_id)}")
            marks[image_id].append(_mark(annotation, categories, where))
    entries, split = [], split_named_in(path.stem)
    for image_id, image in images.items():
        where = f"{file} image {quoted(image_id)}"
        with source.checking("faulty images", where):
            if not image.get("file_name"):
                raise HlacError("it has no file_name")
            canvas = canvas_of(image.get("width"), image.get("height"))
            if found := source.find(str(image["file_name"]), where, path.parent):
                entries.append(
                    Entry(found, where, marks=marks[image_id], canvas=canvas, split=split)
                )
    return entries
