"""The program: command line, config file, set-up and wiring."""

__version__ = "0.2.0"
