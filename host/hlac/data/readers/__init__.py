"""One reader for each label format. Each turns a `Source` into `Annotations`."""
