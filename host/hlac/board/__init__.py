"""Boards on a serial port: finding, flashing, photographing through and listening to them."""
