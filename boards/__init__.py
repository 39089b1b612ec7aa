"""One folder a board: a manifest, `board.toml`, and a camera adapter, `camera.py`."""
