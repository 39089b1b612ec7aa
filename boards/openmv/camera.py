"""OpenMV cameras, through the `csi` module of firmware 4.8 and later."""

from hlac_device.camera import Camera, CameraError, CaptureError, FrameCamera, choose
from hlac_spec import formats

TYPE_CHECKING = False
if TYPE_CHECKING:
    from csi import CSI

    from hlac_device.camera import Settings

_FORMATS = ("grey", "rgb565le")
_SIZES = ((320, 240), (160, 120), (640, 480), (320, 200), (640, 400))  # the last two on 16:10
_SETTLE_MS = 2000
_APPLY_MS = 300


def _obeys_white_balance(sensor: "CSI") -> bool:
    """Some drivers accept colour gains and ignore them, and monochrome ones have none."""
    try:
        red, green, blue = sensor.rgb_gain_db()
        sensor.auto_whitebal(False, rgb_gain_db=(red - 1, green - 1, blue - 1))
        return abs(sensor.rgb_gain_db()[1] - (green - 1)) < 0.5
    except RuntimeError:
        return False


def _settle(sensor: "CSI") -> "Settings":
    # A white balance that could not be set again at power-up is never allowed to adapt.
    balanced = _obeys_white_balance(sensor)
    if balanced:
        sensor.auto_whitebal(True)
    sensor.snapshot(time=_SETTLE_MS)
    return {
        "exposure_us": sensor.exposure_us(),
        "gain_db": sensor.gain_db(),
        "rgb_gain_db": list(sensor.rgb_gain_db()) if balanced else None,
    }


def _lock(sensor: "CSI", locked: "Settings") -> None:
    gains = locked["rgb_gain_db"]
    sensor.auto_whitebal(False, rgb_gain_db=tuple(gains) if gains else None)
    sensor.auto_gain(False, gain_db=locked["gain_db"])
    sensor.auto_exposure(False, exposure_us=locked["exposure_us"])
    sensor.snapshot(time=_APPLY_MS)


class _OpenMV(FrameCamera):
    queued_frames = 2  # triple buffering

    def __init__(self, sensor: "CSI", fmt: int, locked: "Settings") -> None:
        self._sensor = sensor
        image = sensor.snapshot()  # only an image knows the size that the sensor really gives
        super().__init__(image.width(), image.height(), fmt, locked)

    def grab(self) -> bytearray:
        try:
            return self._sensor.snapshot().bytearray()
        except RuntimeError as error:
            raise CaptureError("the camera gave no frame: %s" % error)


def open_camera(settings: "Settings | None") -> Camera:
    settings = settings or {}
    fmt, size = choose(settings, "format", _FORMATS), choose(settings, "size", _SIZES)
    try:
        import csi
    except ImportError:
        raise CameraError("this OpenMV firmware is too old: install 4.8 or later with OpenMV IDE")
    try:
        sensor = csi.CSI()
        sensor.reset()
    except RuntimeError as error:
        raise CameraError("no camera module: unplug the board and reseat the sensor (%s)" % error)
    try:
        sensor.pixformat((csi.GRAYSCALE, csi.RGB565)[fmt])
        sensor.framesize((csi.QVGA, csi.QQVGA, csi.VGA, csi.QVGA, csi.VGA)[size])
        locked = settings.get("locked") or _settle(sensor)
        _lock(sensor, locked)
        return _OpenMV(sensor, formats.NAMES.index(_FORMATS[fmt]), locked)
    except RuntimeError as error:
        wanted = _SIZES[size] + (_FORMATS[fmt], error)
        raise CameraError("this sensor cannot give %dx%d %s; try another size (%s)" % wanted)
