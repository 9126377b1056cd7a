"""Reading, finding, moving, discarding and watching the user's files."""
