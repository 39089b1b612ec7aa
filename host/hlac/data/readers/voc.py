"""Pascal VOC labels: an XML file an image, with a box for each object."""

from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from hlac.data.labels import Annotations, Entry, canvas_of, coordinates, counted, mark_at_centre
from hlac.data.source import Source
from hlac.data.text import read_text
from hlac_spec.errors import HlacError

_CORNERS = "xmin", "ymin", "xmax", "ymax"


def _parse(path: Path) -> Element:
    try:
        root: Element = ElementTree.fromstring(read_text(path).lstrip())
    except ParseError as error:
        raise HlacError(f"this is not valid XML: {error}") from error
    except DefusedXmlException as error:
        raise HlacError("XML that defines entities is not read") from error
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2].lower()  # without namespace or case
    return root


def _text(element: Element, path: str) -> str:
    return element.findtext(path, "").strip()


def _entry(source: Source, path: Path, root: Element) -> Entry | None:
    file = source.name(path)
    marks = []
    # An object's own parts, such as a person's hands, are nested in it and are not objects.
    for number, item in enumerate(root.findall("object"), 1):
        where = f"{file} object {number}"
        with source.checking("faulty objects", where):
            corners = [_text(item, f"bndbox/{corner}") for corner in _CORNERS]
            if not all(corners):
                raise HlacError("the object needs a bndbox with xmin, ymin, xmax and ymax")
            marks.append(mark_at_centre(coordinates(corners), _text(item, "name"), where))
    canvas = canvas_of(_text(root, "size/width"), _text(root, "size/height"))
    image = source.find_for(path, _text(root, "filename"))
    return Entry(image, file, marks=marks, canvas=canvas) if image else None


def read_voc(source: Source) -> Annotations | None:
    """Every object counts, the difficult and the truncated ones too."""
    entries = []
    for path in source.with_suffix(".xml"):
        with source.checking("faulty label files", source.name(path)):
            if (root := _parse(path)).tag == "annotation":
                entries.append(_entry(source, path, root))
    return counted(list(filter(None, entries))) if entries else None
