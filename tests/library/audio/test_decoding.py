import io
import shutil
import struct
import subprocess
import tracemalloc
from contextlib import suppress

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import wavfile
from scipy.signal import correlate

from wellheard import AudioError
from wellheard.audio.decoding import (
    MAX_BYTES,
    SAMPLE_RATE,
    _container,
    check,
    decode,
    file_extension,
)

TEXT = "I think the weather will be much better tomorrow morning."
PICTURE = "-f lavfi -i testsrc=duration=2:size=160x120"
# Each is written to a pipe if a recorder would stream it, which leaves its header with no length.
FORMATS = {
    "8-bit wav": "-ar 22050 -c:a pcm_u8 out.wav",
    "24-bit wav": "-ar 96000 -c:a pcm_s24le out.wav",
    "float wav": "-ar 44100 -ac 2 -c:a pcm_f64le out.wav",
    "telephone wav": "-ar 8000 -c:a pcm_mulaw out.wav",
    "surround wav": "-ar 48000 -ac 6 out.wav",
    "streamed wav": "-f wav -",
    "rf64": "-rf64 always out.wav",
    "flac": "-ar 44100 out.flac",
    "mp3": "-ar 44100 -b:a 64k out.mp3",
    "vorbis": "-ar 44100 out.ogg",
    "chrome's webm": "-ar 48000 -c:a libopus -live 1 -f webm -",
    "safari's mp4": "-ar 48000 -movflags frag_keyframe+empty_moov -frag_duration 1M -f mp4 -",
    "m4a": "-ar 44100 out.m4a",
    "caf": "-ar 44100 -c:a alac out.caf",
    "aiff": "out.aiff",
    "video": f"{PICTURE} -c:v mpeg4 -ar 44100 out.mp4",
    "amr": None,
    "3gp": None,
}


def run(command, folder):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    return subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout


def ffmpeg(arguments, folder):
    piped = run(["ffmpeg", "-y", *arguments.split()], folder)
    return piped or (folder / arguments.split()[-1]).read_bytes()


def wav(samples, rate=SAMPLE_RATE):
    file = io.BytesIO()
    wavfile.write(file, rate, samples)
    return file.getvalue()


def likeness(one, other):
    """Their correlation at the best delay, since codecs add a little silence in front."""
    return np.abs(correlate(one, other)).max() / np.linalg.norm(one) / np.linalg.norm(other)


def refusal(source):
    with pytest.raises(AudioError) as checked:
        check(source)
    return checked.value.code


@pytest.fixture(scope="module")
def speech(clips):
    return decode(clips / "sentence.opus")


@pytest.fixture(scope="module", params=FORMATS)
def encoded(request, speech, tmp_path_factory):
    folder = tmp_path_factory.mktemp("formats")
    (folder / "in.wav").write_bytes(wav(speech))
    if FORMATS[request.param]:
        return ffmpeg(f"-i in.wav {FORMATS[request.param]}", folder)
    run(["sox", "in.wav", "-r", "8000", "-C", "7", "-t", "amr-nb", "out.amr"], folder)
    if request.param == "amr":
        return (folder / "out.amr").read_bytes()
    return ffmpeg("-i out.amr -c:a copy out.3gp", folder)


def test_every_format_holds_the_same_speech(encoded, speech):
    samples = decode(encoded)
    assert samples.dtype == np.float32
    assert len(samples) == pytest.approx(len(speech), abs=0.1 * SAMPLE_RATE)
    assert check(encoded) == pytest.approx(len(samples) / SAMPLE_RATE, abs=0.001)
    assert likeness(samples, speech) > 0.6


@pytest.mark.parametrize("text", [TEXT, None], ids=["read", "free"])
def test_every_format_scores_alike(encoded, text, speech, assessor):
    expected = assessor.assess(wav(speech), text).comprehensibility.score
    assert assessor.assess(encoded, text).comprehensibility.score == pytest.approx(
        expected, abs=0.3
    )


@given(damage=st.lists(st.tuples(st.integers(0, 2000), st.integers(0, 255)), max_size=8))
@settings(max_examples=10)
def test_a_damaged_file_decodes_or_is_refused(encoded, damage):
    damaged = bytearray(encoded[:20_000])
    for place, value in damage:
        damaged[place] = value
    with suppress(AudioError):
        assert np.abs(decode(bytes(damaged))).max(initial=0) <= 1


def test_the_name_does_not_matter(speech, tmp_path):
    (tmp_path / "speech.mp3").write_bytes(wav(speech))
    assert np.array_equal(decode(tmp_path / "speech.mp3"), speech)
    assert file_extension(tmp_path / "speech.mp3") == "wav"


@pytest.mark.parametrize("gains", [(1, 1), (1, 0), (0, 1), (1, -1), (0, 0, 1), (0,) * 11 + (1,)])
def test_speech_is_found_on_any_channel_and_in_any_phase(speech, gains):
    hiss = np.random.default_rng(0).normal(0, 1e-4, (len(speech), len(gains)))
    samples = decode(wav((np.outer(speech, gains) + hiss).astype(np.float32)))
    assert likeness(samples, speech) > 0.999
    assert samples.std() == pytest.approx(speech.std(), rel=0.01)


def test_speech_that_moves_to_the_other_channel_is_kept(speech):
    silence = np.zeros_like(speech)
    channels = np.column_stack([np.r_[speech, silence], np.r_[silence, speech]])
    assert likeness(decode(wav(channels)), np.r_[speech, speech]) > 0.999


@pytest.mark.parametrize("stated", [0, 1000, 0x7FFFFFFF, 0xFFFFFFFF])
def test_a_wrong_length_in_a_wav_header_is_ignored(speech, stated):
    file = bytearray(wav((speech * 32767).astype(np.int16)))
    file[40:44] = struct.pack("<I", stated)
    assert len(decode(bytes(file))) == len(speech)


@pytest.mark.parametrize(
    "tag", [b"LIST" + struct.pack("<I", 400) + b"x" * 400, b"TAG" + b"x" * 125]
)
def test_a_tag_after_the_sound_is_not_heard(speech, tag):
    assert np.array_equal(decode(wav(speech) + tag), speech)


def test_a_title_that_is_not_utf_8_does_no_harm(speech):
    title = b"INFOINAM" + struct.pack("<I", 4) + "Zoë\0".encode("cp1252")
    file = wav(speech)
    titled = file[:12] + b"LIST" + struct.pack("<I", len(title)) + title + file[12:]
    assert np.array_equal(decode(titled), speech)


@pytest.mark.parametrize("rate", [SAMPLE_RATE, 16_001])
@pytest.mark.parametrize("freak", [np.nan, np.inf, 1e30])
def test_a_freak_float_spoils_only_its_moment(speech, freak, rate):
    spoilt = speech.copy()
    spoilt[100] = freak
    assert likeness(decode(wav(spoilt, rate)), decode(wav(speech, rate))) > 0.95


def test_floats_on_the_scale_of_integers_are_not_clipped(speech):
    assert likeness(decode(wav(speech * 32768)), speech) > 0.999


def test_joined_files_of_different_rates_play_through(speech, tmp_path):
    (tmp_path / "in.wav").write_bytes(wav(speech))
    parts = [ffmpeg(f"-i in.wav {kind} -f adts -", tmp_path) for kind in ["-ar 22050", "-ac 2"]]
    assert len(decode(b"".join(parts))) == pytest.approx(2 * len(speech), rel=0.1)


def test_a_phones_empty_packets_keep_a_pause_its_length(speech, tmp_path):
    (tmp_path / "in.wav").write_bytes(wav(np.r_[speech, np.zeros(32_000, np.float32), speech]))
    run(["sox", "in.wav", "-r", "8000", "-t", "amr-nb", "out.amr"], tmp_path)
    assert check(tmp_path / "out.amr") == pytest.approx(2 * len(speech) / SAMPLE_RATE + 2, abs=0.1)


@pytest.mark.parametrize(
    "output", ["gap.webm", "gap.opus", "gap.ogg", "gap.m4a", "-c:a pcm_u8 gap.mkv"]
)
def test_a_gap_in_the_timestamps_is_a_pause(output, speech, clips, tmp_path):
    file = ffmpeg(
        f"-i {clips / 'sentence.opus'} -af asetpts='PTS+gte(T,1.5)*3/TB' {output}", tmp_path
    )
    samples = decode(file)
    assert len(samples) / SAMPLE_RATE == pytest.approx(len(speech) / SAMPLE_RATE + 3, abs=0.1)
    assert check(file) == pytest.approx(len(samples) / SAMPLE_RATE, abs=0.001)
    assert np.abs(samples[int(2.6 * SAMPLE_RATE) : 4 * SAMPLE_RATE]).max() < 0.001


def test_a_late_start_or_jitter_is_no_pause(speech, clips, tmp_path):
    times = "asetpts='PTS+(40+mod(N/960,3)*0.008)/TB'"
    file = ffmpeg(f"-i {clips / 'sentence.opus'} -af {times} late.webm", tmp_path)
    assert len(decode(file)) == pytest.approx(len(speech), abs=0.05 * SAMPLE_RATE)


def test_what_is_not_a_recording_is_refused_by_cause(tmp_path):
    assert refusal(b"") == "empty_audio"
    assert refusal(wav(np.zeros(0, np.int16))) == "empty_audio"
    assert refusal(b"Dear teacher, here is my homework.\n" * 100) == "not_audio"
    assert refusal(np.random.default_rng(0).bytes(50_000)) == "not_audio"
    assert refusal(tmp_path / "missing.wav") == "unreadable_file"
    assert refusal(ffmpeg(f"{PICTURE} -c:v mpeg4 out.mp4", tmp_path)) == "not_audio"


@pytest.mark.parametrize(
    "playlist",
    [
        "ffconcat version 1.0\nfile other.wav\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\nother.wav\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_file_cannot_name_another(playlist, speech, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.wav").write_bytes(wav(speech))
    (tmp_path / "list.m3u8").write_text(playlist)
    assert refusal(playlist.encode()) == refusal(tmp_path / "list.m3u8") == "not_audio"


def test_a_format_that_is_not_listed_is_refused(clips, tmp_path):
    assert refusal(ffmpeg(f"-i {clips / 'word.opus'} out.voc", tmp_path)) == "not_audio"


def test_a_picture_beside_the_sound_is_never_decoded(clips, tmp_path):
    video = ffmpeg(f"-i {clips / 'word.opus'} {PICTURE} -c:v png out.mkv", tmp_path)
    # FFmpeg learns a PNG's pixel format only by decoding it.
    with av.open(io.BytesIO(video)) as unlimited, _container(io.BytesIO(video)) as limited:
        assert unlimited.streams.video[0].cctx.pix_fmt == "rgb24"
        assert limited.streams.video[0].cctx.pix_fmt is None


def test_the_limits_are_ten_minutes_and_100_mb(tmp_path):
    assert check(wav(np.zeros(600_000, np.int16), 1000)) == pytest.approx(600)
    assert refusal(wav(np.zeros(601_000, np.int16), 1000)) == "audio_too_long"
    with (tmp_path / "large.wav").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    assert refusal(tmp_path / "large.wav") == "audio_too_large"


def test_a_small_file_that_decodes_to_hours_is_refused_in_little_memory():
    hours = wav(np.zeros(20_000, np.int16), rate=1)
    tracemalloc.start()
    with pytest.raises(AudioError, match="over 10 minutes"):
        decode(hours)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60 << 20
