"""System services that no test machine can be asked to have, as python-dbusmock plays them."""
