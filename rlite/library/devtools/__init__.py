"""Installing packages from GitHub, from a web address or from a folder."""

VERSION = "2.4.6"
IMPORTS = ("utils",)
