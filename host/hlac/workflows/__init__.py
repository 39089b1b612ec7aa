"""What the commands do, from files to values, for any front end to call. Nothing here prints."""
