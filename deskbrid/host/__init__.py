"""The machine below the desktop: files, programs and shared libraries."""
