"""A model and its runtime, in the forms that boards and C projects take."""
