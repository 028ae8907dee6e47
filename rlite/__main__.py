import sys

from rlite.frontends.cli import main

sys.exit(main())
