"""One sub-folder a class, perhaps inside `images` or inside `train` and `test`."""

from hlac.data.labels import CLASSIFY, UNNAMED, Entry, Labels, tidy
from hlac.data.source import IMAGE_FOLDERS, Source, fold
from hlac.data.splits import SPLIT_FOLDERS

_DIGITS = 6


def _class_depth(trails: list[tuple[str, ...]]) -> int | None:
    """How many folders lie above the classes, or None if the folders are not classes."""
    depth = 0
    while names := {fold(trail[depth]) for trail in trails if len(trail) > depth}:
        is_wrapper = len(names) == 1 and all(len(trail) != depth + 1 for trail in trails)
        if not (is_wrapper or names <= IMAGE_FOLDERS or names <= SPLIT_FOLDERS.keys()):
            return None if names & IMAGE_FOLDERS else depth
        depth += 1
    return None


def read_class_folders(source: Source, task: str | None) -> Labels | None:
    """Folders are classes whatever their names, unless `task` says that the names are numbers."""
    trails = [path.relative_to(source.root).parts[:-1] for path in source.all_images]
    depth = _class_depth(trails)
    if depth is None:
        return None
    source.images = source.all_images
    entries = [
        Entry(path, source.name(path), label=tidy(trail[depth]))
        for path, trail in zip(source.all_images, trails, strict=True)
        if len(trail) > depth
    ]
    if task in (None, CLASSIFY):
        return Labels(CLASSIFY, entries)
    counts = {}
    for name in sorted({entry.label for entry in entries}):
        if name.isdecimal() and len(name) <= _DIGITS:
            counts[name] = {UNNAMED: float(name)}
        else:
            message = f"with --task {task}, each folder's name must be a whole number"
            source.problems.add("folders that are not numbers", name, message)
    for entry in entries:
        entry.values, entry.label = counts.get(entry.label, {}), ""
    return Labels(task, entries, [UNNAMED])
