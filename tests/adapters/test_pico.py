"""The Pico's row stream: overruns, pacing and exposure, on a simulated clock."""

import pytest

from support.adapters import run_adapter, stage


@pytest.mark.parametrize("size", [[164, 122], [324, 244]], ids=str)
def test_a_frame_is_either_right_or_an_overrun(tmp_path, size):
    _, crc = stage(tmp_path, "grey", *size)
    script = f"""
        camera = open_camera({{"size": {size}}})
        for row_us in range(40, 160):
            say(attempt(checksum, camera, "deliver", row_us, 100))
            assert checksum(camera) == {crc}
    """
    outcomes = run_adapter(tmp_path, "pico", script)
    overrun = "Overrun: overrun: rows arrived faster than the model could count them"
    assert set(outcomes) == {crc, overrun}
    assert (outcomes[0], outcomes[-1]) == (crc, overrun)


@pytest.mark.parametrize("row_us", [10, 60, 300, 900])
def test_slowing_ends_overruns_and_keeps_the_exposure(tmp_path, row_us):
    _, crc = stage(tmp_path, "grey", 164, 122)
    script = f"""
        from machine import sensor
        camera = open_camera(None)
        say(sensor.exposure_ns())
        camera.slow_to({row_us})
        camera.close()
        world.light = 4
        camera = open_camera(json.loads(json.dumps(camera.settings)))
        say(sensor.exposure_ns(), sensor.line_ns() / 1000)
        say(sensor.value(0x205), sensor.value(0x20E, 2))
        say([checksum(camera, "deliver", {row_us}, 300) for _ in range(3)])
    """
    before, after, line_us, *gains, checksums = run_adapter(tmp_path, "pico", script)
    assert after == pytest.approx(before, rel=0.003)
    assert gains == [0x10, 0x140]
    assert checksums == [crc] * 3
    assert line_us < 1.5 * row_us + 75


def test_a_pace_that_would_change_the_exposure_is_refused(tmp_path):
    script = "world.light = 20; say(attempt(open_camera(None).slow_to, 500))"
    assert "lower --budget" in run_adapter(tmp_path, "pico", script)[0]


def test_repeated_overruns_slow_the_sensor(tmp_path):
    _, crc = stage(tmp_path, "grey", 164, 122)
    script = """
        camera = open_camera(None)
        say(*[attempt(checksum, camera, "deliver", 130) for _ in range(12)])
    """
    outcomes = run_adapter(tmp_path, "pico", script)
    assert all(outcome.startswith("Overrun") for outcome in outcomes[:3])
    assert outcomes[-3:] == [crc] * 3


def test_reporting_costs_no_frame_and_a_pause_gives_no_stale_one(tmp_path):
    script = """
        from machine import sensor
        camera = open_camera(None)
        period_us = sensor.line_ns() * sensor.value(0x0340, 2) / 1000
        for pause_us in 0, 1800, 1800, 1000000:
            started = world.now_us
            world.advance(pause_us)
            resumed = world.now_us
            checksum(camera, "deliver", 10, 100)
            say([(world.now_us - started) / period_us, (world.now_us - resumed) / period_us])
    """
    _, first, second, paused = run_adapter(tmp_path, "pico", script)
    assert [first[0], second[0]] == pytest.approx([1, 1], abs=0.05)
    assert paused[1] > 0.8


def test_rows_stream_with_the_heap_locked_and_no_frame_buffer(tmp_path):
    script = """
        import gc, micropython, rp2
        def held():
            gc.collect()
            return gc.mem_alloc()
        locked = {"exposure_clocks": 37600, "analog_gain": 0, "digital_gain": 256}
        before = held()
        camera = open_camera({"size": [324, 324], "locked": locked})
        camera._dma._scene = None
        say(held() - before)

        # The doubles allocate, so they run with the heap unlocked.
        def unlocked(function):
            def call(argument):
                micropython.heap_unlock()
                function(argument)
                micropython.heap_lock()
            return call
        advance, rows = world.advance, 0
        def sink(buffer, count, offset):
            global rows
            if not rows:
                world.advance = locked_advance
                micropython.heap_lock()
            rows += count
            if rows == camera.height:
                micropython.heap_unlock()
                world.advance = advance
        locked_advance = unlocked(advance)
        camera.deliver(sink)
        camera.close()
        say(rows, rp2.DMA.claimed)
    """
    held, rows, channels = run_adapter(tmp_path, "pico", script)
    assert held < 20_000
    assert (rows, channels) == (324, 0)
