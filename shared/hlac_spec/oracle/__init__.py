"""The slow, obviously right definition, in NumPy. Both kernels must equal it bit for bit."""
