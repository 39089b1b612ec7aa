"""OpenMV's `csi` module, as far as the adapter uses it."""

import world

GRAYSCALE, RGB565 = 0x08020001, 0x0C030002
QQVGA, QVGA, VGA = 9, 10, 11
_SIZES = {QQVGA: (160, 120), QVGA: (320, 240), VGA: (640, 480)}

sensor = None


class _Image:
    def __init__(self, size, data):
        self._size, self._data = size, data

    def width(self):
        return self._size[0]

    def height(self):
        return self._size[1]

    def bytearray(self):
        return self._data


class CSI:
    def __init__(self):
        global sensor
        if "absent" in world.faults:
            raise RuntimeError("Failed to detect the image sensor or image sensor is detached.")
        sensor = self

    def reset(self):
        self.automatic = {"exposure", "gain", "balance"}
        self.exposure, self.gain, self.balance = 100, 0.0, (0.0, 0.0, 0.0)
        self.snapshots = 0

    def _switch(self, control, enable):
        (self.automatic.add if enable else self.automatic.discard)(control)

    def pixformat(self, value):
        if value == RGB565 and "monochrome" in world.faults:
            raise RuntimeError("Sensor control failed.")
        self._format = "grey" if value == GRAYSCALE else "rgb565le"

    def framesize(self, value):
        self._size = _SIZES[value]
        if "ae3" in world.faults:  # its sensor is 16:10, and has no QQVGA
            if value == QQVGA:
                raise RuntimeError("Sensor control failed.")
            self._size = self._size[0], self._size[0] * 5 // 8

    def auto_exposure(self, enable, *, exposure_us=-1):
        assert isinstance(exposure_us, int)
        self._switch("exposure", enable)
        if exposure_us >= 0:
            self.exposure = exposure_us

    def auto_gain(self, enable, *, gain_db=None):
        self._switch("gain", enable)
        if gain_db is not None:
            self.gain = gain_db

    def auto_whitebal(self, enable, *, rgb_gain_db=None):
        self._switch("balance", enable)
        if rgb_gain_db is not None and "ae3" not in world.faults:  # which ignores the gains
            self.balance = tuple(rgb_gain_db)

    def exposure_us(self):
        return self.exposure

    def gain_db(self):
        return self.gain

    def rgb_gain_db(self):
        if "monochrome" in world.faults:
            raise RuntimeError("The requested operation is not supported by the image sensor.")
        return self.balance

    def snapshot(self, *, time=-1):
        if "exposure" in self.automatic:
            self.exposure = int(8000 / world.light)
        if "gain" in self.automatic:
            self.gain = 6 / world.light
        if "balance" in self.automatic:
            self.balance = (world.light, 0.0, 2.5)
        if time >= 0:
            return None
        if world.loses_frame():
            raise RuntimeError("Frame capture has timed out.")
        self.snapshots += 1
        blank = bytearray(self._size[0] * self._size[1] * (1 if self._format == "grey" else 2))
        return _Image(self._size, world.scene(self._format, *self._size) or blank)
