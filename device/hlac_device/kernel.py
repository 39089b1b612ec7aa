"""The kernel that a reader uses by default. A bundle has linked viper or machine code here."""

from hlac_device.viper.kernel import run as run
