"""The kernel in C, as package data for `hlac export --format c`."""
