"""The operations of `hlac_spec.plate_oracle` in viper.

Viper's integers are as wide as the machine, so nothing here overflows 32 bits, and an argument
that can be negative is sign-extended by hand. The sizes in `hlac_spec.plate` appear as literals,
since a name from another module would be looked up as an object in every loop.
"""
