"""Desktop notifications, through whichever server the user runs."""
