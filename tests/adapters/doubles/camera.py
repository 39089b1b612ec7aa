"""The ESP32 `camera` module of micropython-camera-API, as far as the adapter uses it."""

from array import array

import world

driver = None


class PixelFormat:
    RGB565, GRAYSCALE = 0, 3


class FrameSize:
    QQVGA, QVGA, VGA = 1, 6, 10


class GrabMode:
    WHEN_EMPTY, LATEST = 0, 1


class Camera:
    """`aec_value` and `agc_gain` read back what was last written, whatever the sensor is doing."""

    def __init__(self, *, pixel_format, frame_size, fb_count, grab_mode):
        global driver
        if "generic image" in world.faults:
            raise TypeError("'data_pins' argument required")
        if "absent" in world.faults:
            raise OSError(-262, "ESP_ERR_NOT_SUPPORTED")
        assert (fb_count, grab_mode) == (2, GrabMode.LATEST), "frames would be stale"
        driver = self
        self._size = {1: (160, 120), 6: (320, 240), 10: (640, 480)}[frame_size]
        if "old" not in world.faults:  # before 0.6 there were only getters and setters
            self.pixel_width, self.pixel_height = self._size
        self.sensor_name = "OV5640" if "ov5640" in world.faults else "OV2640"
        self._format = "grey" if pixel_format == PixelFormat.GRAYSCALE else "rgb565be"
        self.exposure_ctrl = self.gain_ctrl = self.whitebal = self.awb_gain = True
        self.aec_value, self.agc_gain, self.wb_mode = 51, 0, 0
        self._levels = [0, 0, 0]  # frames on their way: a change shows three captures later
        self._frame = array("b", bytearray(self._size[0] * self._size[1] * (2 - pixel_format // 3)))
        self._bytes = memoryview(self._frame)
        self.running = True

    def level(self):
        if self.exposure_ctrl or self.gain_ctrl:
            return 150  # past 127, so negative in the buffer
        gain = self.agc_gain + (self.sensor_name == "OV2640")
        return min(255, int(world.light * self.aec_value * gain / 2))

    def capture(self):
        assert self.running
        world.advance(80000)
        if world.loses_frame():
            return None
        self._levels.append(self.level())
        level = self._levels.pop(0)
        pixel = bytes([level])
        if self._format == "rgb565be":
            pixel = (level >> 2 << 5).to_bytes(2, "big")
        data = world.scene(self._format, *self._size) or pixel * (self._size[0] * self._size[1])
        self._bytes[:] = data  # the last capture's view is overwritten
        return self._bytes[: -1 if "short" in world.faults else None]

    def deinit(self):
        self.running = False
