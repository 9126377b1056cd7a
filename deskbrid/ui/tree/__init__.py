"""From a window's raw elements, or its pixels, to a view of what a person sees."""
