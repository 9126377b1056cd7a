#!/usr/bin/python3
"""The launcher, installed as /usr/bin/deskbrid."""

import sys

from deskbrid.__main__ import main

sys.exit(main())
