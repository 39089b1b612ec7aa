"""The kernel in MicroPython's viper, for firmware that cannot take the C kernel's machine code.

`hlac_device.layout` describes the state. This source runs only as `hlac.deploy` links it, with its
constants written in. The rules that it keeps:

- Viper's integers have 32 bits on boards and 64 on x86-64, where `ptr32` loads no sign. So every
  value either fits 31 bits or is masked, and signed words are extended by hand.
- An integer past 30 bits allocates when passed to a function, and is an object when written as a
  literal. So large constants are built in steps, and addresses travel as `address >> 2`, except
  to stages that `hlac.deploy.viper` inlines. A caller's registers do not outlast such a stage.
- A comparison costs several instructions. The bundler turns `==` and `!=` in a condition into
  an exclusive or. `value >> 30` tests for a negative value, and `value >> 8` for more than a byte.
- Only two locals live in registers. Those annotated `R1` or `R2` get them when bundled.
- It needs the compiler of MicroPython 1.29 (1.24's makes code that crashes); what that compiles
  runs on 1.24 too.
- A viper function cannot be annotated `-> None`.
- Work done a few times a frame is bytecode, which is a quarter of the size.
"""
