"""Starts _reports/command.py, for report/figure.cpp. That folder is installed beside this one."""

import importlib
import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.append(str(Path(__file__).parent.parent))
    sys.exit(importlib.import_module("_reports.command").main(*sys.argv[1:]))
