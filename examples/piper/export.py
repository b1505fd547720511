"""Exports a Piper voice as a C library, with a table of its phonemes for speak.c."""

import argparse
import json
from pathlib import Path

from huggingface_hub import hf_hub_download

import hlox

VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
#: Each phoneme takes two ids, and each frame 256 samples: about 120 phonemes and 12 seconds.
MOST_IDS, MOST_FRAMES = 256, 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    model, settings = (hf_hub_download("rhasspy/piper-voices", VOICE + x) for x in ("", ".json"))
    voice = hlox.load(model, shapes=[f"s64[1,<={MOST_IDS}]", (1,), (3,)], data_bound=MOST_FRAMES)
    hlox.export(voice, folder, name="voice")

    config = json.loads(Path(settings).read_text(encoding="utf-8"))
    scales = (config["inference"][x] for x in ("noise_scale", "length_scale", "noise_w"))
    rows = (f"{{{ord(key)}, {ids[0]}}}" for key, ids in config["phoneme_id_map"].items())
    (folder / "phonemes.h").write_text(
        f"#define SAMPLE_RATE {int(config['audio']['sample_rate'])}\n"
        f"#define SCALES {', '.join(str(float(x)) for x in scales)}\n"
        f"#define PHONEMES {', '.join(rows)}\n"
    )


if __name__ == "__main__":
    main()
