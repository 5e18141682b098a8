import sys

from hopcontrol.command import main

sys.exit(main())
