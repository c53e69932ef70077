#!/usr/bin/env python3
"""Tries each theatre protocol against software that others wrote, in a network namespace with only a loopback device.

apt install iproute2 jackd2 liblo-tools tshark
pip install mido pypjlink2 pypsn python-osc python-oscquery python-rtmidi sacn stupidArtnet timecode
scripts/try_peers.py build/followspot [TRIAL...]
"""

import contextlib
import functools
import hashlib
import os
import socket
import socketserver
import struct
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import mido
import pypjlink
import pypsn
import sacn
from pythonosc.udp_client import SimpleUDPClient
from pythonoscquery.osc_query_client import OSCQueryClient
from stupidArtnet import StupidArtnet
from timecode import Timecode
from zeroconf import ServiceInfo

HERE = "127.0.0.1"
SHOW = """format = 1
[[looks]]
name = "preset"
[[looks.layers]]
content = "spot"
[[looks]]
name = "storm"
number = "12.5"
timecode = "00:01:00:02"
[[looks]]
name = "calm"
number = "13"
timecode = "00:20:00:00"
"""


def wait_for(what: str, condition: Callable[[], Any]) -> None:
    end = time.monotonic() + 60
    while not condition():
        if time.monotonic() > end:
            raise TimeoutError(what)
        time.sleep(0.05)
    print("  ok:", what, flush=True)


@contextlib.contextmanager
def running(*words: str) -> Iterator[Path]:
    """Gives the file that has its output."""
    log = Path(tempfile.mkstemp(dir=".")[1])
    with log.open("w") as out, subprocess.Popen(words, stdout=out, stderr=out) as process:
        try:
            yield log
        except BaseException:
            print(log.read_text()[-3000:])
            raise
        finally:
            process.terminate()


class Show:
    """A running show, which is read with OSCQuery and set with OSC."""

    def __init__(self, log: Path, port: int) -> None:
        self.log = log
        self.osc = SimpleUDPClient(HERE, port)
        service = "_oscjson._tcp.local."
        self.query = OSCQueryClient(ServiceInfo(service, "a." + service, port, addresses=[socket.inet_aton(HERE)]))

    def value(self, path: str) -> object:
        return self.query.query_node("/followspot/" + path).value[0]

    def reaches(self, path: str, value: object) -> None:
        wait_for(f"{path} is {value}", lambda: self.value(path) == value)

    def says(self, words: str) -> None:
        wait_for(f"it says '{words}'", lambda: words in self.log.read_text())


@contextlib.contextmanager
def show(*flags: str, port: int = 9000) -> Iterator[Show]:
    source = [] if "--source" in flags else ["--source", "psn:56000"]
    ports = ["--osc-port", str(port), "--oscquery-port", str(port)]
    small = [
        "--headless",
        "--output-size",
        "160x90",
        "--rate",
        "30",
        "--picture-width-m",
        "8",
        "--picture-depth-m",
        "8",
    ]
    with running(PROGRAM, "show.toml", *small, *ports, *source, *flags) as log:
        started = Show(log, port)
        started.says("Answering OSCQuery")
        yield started


def listener(port: int) -> socket.socket:
    made = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    made.bind((HERE, port))
    made.settimeout(60)
    return made


def dissected(packet: bytes, port: int, *options: str) -> str:
    """What Wireshark makes of a UDP packet."""
    udp = struct.pack("!4H", port, port, 8 + len(packet), 0) + packet
    ip = struct.pack("!BBHIBBH", 0x45, 0, 20 + len(udp), 0, 64, 17, 0) + socket.inet_aton(HERE) * 2 + udp
    capture = struct.pack("<IHH4I4I", 0xA1B2C3D4, 2, 4, 0, 0, 65535, 101, 0, 0, len(ip), len(ip)) + ip
    words = subprocess.run(["tshark", "-r", "-", "-V", *options], input=capture, capture_output=True, check=True).stdout
    assert b"Malformed" not in words, words.decode()
    return words.decode()


def try_oscquery() -> None:
    with show() as one:
        assert one.query.get_host_info().osc_port == 9000
        assert one.query.query_node("/followspot/detect") is not None
        one.osc.send_message("/followspot/detect/threshold", 0.5)
        one.reaches("detect/threshold", 0.5)
        one.osc.send_message("/followspot/cue/12.5/start", [])
        one.reaches("look", "storm")


def try_artnet() -> None:
    with show("--artnet-port", "6454", "--artnet-universe", "291") as one, listener(0) as desk:
        sender = StupidArtnet(HERE, 3, 512, 40)
        sender.set_simplified(False)
        sender.set_net(1), sender.set_subnet(2), sender.set_universe(3)
        sender.set([51, 255] + [0] * 510)
        sender.start()
        one.reaches("dimmer", 0.2)
        one.reaches("blackout", True)
        sender.stop()
        desk.sendto(b"Art-Net\0\0\x20\0\x0e\0\0", (HERE, 6454))
        reply = dissected(desk.recv(2000), 6454)
        wait_for("tshark reads the answer to a poll", lambda: "Short Name: Followspot" in reply and ": 291]" in reply)


def try_sacn() -> None:
    with show("--sacn-port", "5568", "--osc-address", "0.0.0.0", "--dmx-on-loss", "cue 13") as one:
        senders = [sacn.sACNsender(HERE, 5570 + i, cid=(i + 1,) * 16, universeDiscovery=False) for i in range(2)]
        try:
            for sender, priority, level in zip(senders, (100, 150), (255, 51), strict=True):
                sender.start()
                sender.activate_output(1)
                sender[1].multicast, sender[1].destination = priority == 150, HERE
                sender[1].priority, sender[1].dmx_data = priority, (level, 0)
            one.reaches("dimmer", 0.2)
            senders[1].deactivate_output(1)
            one.reaches("dimmer", 1.0)
        finally:
            for sender in senders:
                sender.stop()
        one.reaches("look", "calm")


def send_tuio(stop: threading.Event) -> None:
    """An object a quarter of the picture right of its middle, and an eighth above."""
    sender = SimpleUDPClient(HERE, 3333)
    for frame in range(1, 10**6):
        for message in (["alive", 1], ["set", 1, 0.75, 0.375, 0.0, 0.0, 0.0], ["fseq", frame]):
            sender.send_message("/tuio/2Dcur", message)
        if stop.wait(0.03):
            return


def has_line(log: Path, line: str) -> bool:
    return line in log.read_text()


def try_positions() -> None:
    """PosiStageNet, OSC in metres, ADM-OSC and a zone. A second show takes the multicast in, and passes it on."""
    stop = threading.Event()
    threading.Thread(target=send_tuio, args=(stop,), daemon=True).start()
    targets = [
        "--psn",
        f"{HERE}:56001,236.10.10.10:56565?via={HERE}",
        "--send",
        f"stage://{HERE}:7000,adm://{HERE}:7000",
    ]
    zone = ["--zones", "Door: 2,1,0.5", "--zones-to", f"{HERE}:7000"]
    relay = ["--source", "psn:56565", "--osc-address", "0.0.0.0", "--psn", f"{HERE}:56002"]
    with (
        running("oscdump", "-L", "7000") as dump,
        show("--source", "tuio:3333", *targets, *zone),
        show(*relay, port=9001),
    ):
        for port in (56001, 56002):
            with listener(port) as desk:

                def has(test: Callable[[Any], bool], desk: socket.socket = desk) -> bool:
                    return any(test(tracker) for tracker in pypsn.parse_psn_packet(desk.recv(2000)).trackers)

                wait_for(
                    "pypsn reads 2, 0, -1",
                    lambda: has(lambda t: [round(x, 2) for x in getattr(t, "pos", [])] == [2, 0, -1]),
                )
                wait_for("pypsn reads a name", lambda: has(lambda t: getattr(t, "tracker_name", b"") != b""))
        for line in (
            "/slot/1/position fff 2.0",
            "/adm/obj/1/xyz fff 0.4",
            "/zone/Door/enter i",
            "/followspot/enter isi 1",
        ):
            wait_for(f"oscdump has {line}", functools.partial(has_line, dump, line))
        stop.set()
        wait_for("oscdump has the zone's leave", lambda: "/zone/Door/leave" in dump.read_text())
        assert dump.read_text().count("/zone/Door/enter") == 1


class Projector(socketserver.BaseRequestHandler):
    """The registries have no PJLink projector. pypjlink's controller vouches for this one."""

    power = b"0"

    def handle(self) -> None:
        self.request.sendall(b"PJLINK 1 498e4a67\r")
        login = hashlib.md5(b"498e4a67secret").hexdigest().encode()
        line = b""
        while letter := self.request.recv(1):
            line += letter
            if letter != b"\r":
                continue
            if not line.startswith(login + b"%1"):
                self.request.sendall(b"PJLINK ERRA\r")
                return
            command, value = line[len(login) + 2 :].split()
            login, line = b"", b""
            if value != b"?":
                Projector.power = value
            answer = (
                {b"POWR": Projector.power, b"LAMP": b"1234 1", b"ERST": b"000010"}[command] if value == b"?" else b"OK"
            )
            self.request.sendall(b"%1" + command + b"=" + answer + b"\r")


def try_pjlink() -> None:
    with socketserver.ThreadingTCPServer((HERE, 4352), Projector) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()

        def power() -> str:
            with pypjlink.Projector.from_address(HERE) as projector:
                projector.authenticate("secret")
                assert projector.get_lamps() == [(1234, True)] and projector.get_errors()["filter"] == "warning"
                return str(projector.get_power())

        assert power() == "off"
        with show("--hours", "00:00-24:00", "--pjlink", HERE, "--pjlink-password", "secret") as one:
            wait_for("pypjlink finds it switched on", lambda: power() == "on")
            one.says("lamp 1234 h")
            one.says("filter warning")
        server.shutdown()


def quarter_frames(label: Timecode, rate: int) -> list[mido.Message]:
    numbers = (int(label.frs), label.secs, label.mins, label.hrs | rate << 5)
    nibbles = [number >> shift & 15 for number in numbers for shift in (0, 4)]
    return [mido.Message("quarter_frame", frame_type=i, frame_value=n) for i, n in enumerate(nibbles)]


def try_midi() -> None:
    os.environ["JACK_DEFAULT_SERVER"] = f"try_peers_{os.getpid()}"
    jack = mido.Backend("mido.backends.rtmidi/UNIX_JACK")
    patch = "cc 7: dimmer; note 60: go; note 61: midi go 7.5 device 3"
    flags = [
        "--midi-system",
        "jack",
        "--midi-in",
        "desk",
        "--midi-out",
        "virtual",
        "--midi-patch",
        patch,
        "--timecode",
        "mtc",
    ]
    with running("jackd", "--no-realtime", "--sync", "-d", "dummy", "-p", "256"):
        time.sleep(3)
        with show(*flags) as one:
            one.says("no port has 'desk'")
            with jack.open_output("desk", virtual=True) as desk, jack.open_input("Followspot:out") as back:
                one.says("Listening for MIDI")
                desk.send(mido.Message("control_change", control=7, value=0))
                one.reaches("dimmer", 0.0)
                desk.send(mido.Message("note_on", note=60))
                one.reaches("look", "storm")
                desk.send(mido.Message("sysex", data=[0x7F, 0, 2, 1, 1, *b"13"]))
                one.reaches("look", "calm")
                desk.send(mido.Message("note_on", note=61))
                wanted = (0x7F, 3, 2, 1, 1, *b"7.5")
                wait_for("mido reads our GO", lambda: any(message.data == wanted for message in back.iter_pending()))
            one.says("waiting for it")
            with jack.open_output("desk", virtual=True) as desk:
                one.says("is back")
                for rate, fps in enumerate(("24", "25", "29.97", "30")):
                    desk.send(mido.Message("sysex", data=[0x7F, 0x7F, 1, 1, rate << 5, 30, 0, 0]))
                    time.sleep(1.2)
                    desk.send(mido.Message("sysex", data=[0x7F, 0x7F, 1, 1, rate << 5, 0, 59, 0]))
                    one.reaches("look", "preset")
                    label, start = Timecode(fps, "00:00:59:00"), time.monotonic()
                    for count, message in enumerate(
                        m for i in range(0, 40, 2) for m in quarter_frames(label + i, rate)
                    ):
                        time.sleep(max(0, start + count / 4 / float(fps) - time.monotonic()))
                        desk.send(message)
                    one.reaches("look", "storm")


def ltc_frame(label: Timecode, samples: int) -> bytes:
    """Stereo, with the timecode on the right."""
    numbers = (int(label.frs), label.secs, label.mins, label.hrs)
    bits = sum((n % 10 | n // 10 << 8) << 16 * i for i, n in enumerate(numbers)) | 0xBFFC << 64
    bits |= bits.bit_count() % 2 << 59
    sound, level = b"", 8000
    for half in range(160):
        level = -level if half % 2 == 0 or bits >> half // 2 & 1 else level
        sound += struct.pack("<hh", 0, level) * (samples // 160)
    return sound


def try_ltc() -> None:
    """ALSA's file plug-in stands in for a sound card."""
    os.mkfifo("sound")
    Path(".asoundrc").write_text(
        'pcm.cable { type file; slave.pcm null; file "/dev/null"; infile "sound"; format raw }'
    )
    cable = os.open("sound", os.O_RDWR)
    with show("--timecode", "ltc", "--ltc-device", "cable", "--ltc-channel", "2") as one:
        try:
            for first, cue in (("00:00:59:00", "storm"), ("00:30:00:00", "calm"), ("00:00:10:00", "preset")):
                start = time.monotonic()
                for frame in range(50):
                    sound = ltc_frame(Timecode("25", first) + frame, 1920)
                    for part in range(8):
                        time.sleep(max(0, start + (frame + part / 8) / 25 - time.monotonic()))
                        os.write(cable, sound[part * 960 : (part + 1) * 960])
                one.reaches("look", cue)
        finally:
            os.close(cable)


def try_partition() -> None:
    """Both ends are ours. The leader's address is taken away, so that nothing says that it is gone."""
    address = "192.0.2.1"
    subprocess.run(["ip", "address", "add", address, "dev", "lo"], check=True)
    follows = ["--leader", f"{address}:7100", "--source", f"leader:{address}:7100"]
    with show("--lead", "7100", "--osc-address", "0.0.0.0") as leader, show(*follows, port=9001) as follower:
        leader.osc.send_message("/followspot/go", [])
        follower.reaches("look", "storm")
        subprocess.run(["ip", "address", "del", f"{address}/32", "dev", "lo"], check=True)
        follower.says("the cue holds until it is back")
        leader.says("a follower is lost")
        leader.osc.send_message("/followspot/go", [])
        time.sleep(5)
        assert follower.value("look") == "storm"
        subprocess.run(["ip", "address", "add", address, "dev", "lo"], check=True)
        start = time.monotonic()
        follower.reaches("look", "calm")
        print(f"  back after {time.monotonic() - start:.2f} s")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    if sys.argv[1] != "--in-namespace":
        os.execvp(
            "unshare",
            ["unshare", "--map-root-user", "--net", sys.executable, __file__, "--in-namespace", *sys.argv[1:]],
        )
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "this is not a namespace of its own"
    subprocess.run("ip link set lo up multicast on && ip route add 224.0.0.0/4 dev lo", shell=True, check=True)
    PROGRAM = os.path.abspath(sys.argv[2])
    trials = {name[4:]: trial for name, trial in globals().items() if name.startswith("try_")}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ.update(HOME=folder, no_proxy=HERE)
        Path("show.toml").write_text(SHOW)
        for name in sys.argv[3:] or trials:
            print(name, flush=True)
            trials[name]()
