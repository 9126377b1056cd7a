"""`deskbrid setup`: what GNOME and KDE must be given once, a module each."""
