"""From text and key names to key strokes, once for every backend."""
