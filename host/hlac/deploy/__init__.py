"""A model and its runtime, with no serial port, in the forms that boards and C projects take."""
