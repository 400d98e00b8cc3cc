import json
import shutil

import pytest

from wellheard import Assessor, ModelError
from wellheard.bundle import DEFAULT_WHISPER, G2P_FILE, MINIMAL_PAIRS_FILE, SHIPPED_WEIGHTS, Bundle
from wellheard.networks.pretrained import opening
from wellheard.text.g2p import GraphoneModel


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(SHIPPED_WEIGHTS, tmp_path / "weights")


def rebundled(folder):
    return Bundle.create(folder, Bundle.load().manifest.encoder)


def test_another_transcriber_makes_another_extractor(assessor, clips):
    report = Assessor(whisper_model="openai/whisper-tiny").assess(clips / "kitchen.opus")
    assert report.comprehensibility.score >= 8
    assert report.extractor != assessor.regression.extractor


def test_a_copy_of_whisper_in_a_folder_makes_the_same_extractor():
    with opening(DEFAULT_WHISPER) as folder:
        offline = Assessor(encoder_model=str(folder), whisper_model=str(folder))
    assert offline.regression.extractor == Bundle.load().extractor


def test_a_file_that_the_manifest_does_not_name_is_refused(copy):
    (copy / MINIMAL_PAIRS_FILE).write_text("{}")
    with pytest.raises(ModelError, match=MINIMAL_PAIRS_FILE):
        Bundle.load(copy)
    assert rebundled(copy).extractor != Bundle.load().extractor


def test_a_folder_with_no_manifest_is_refused(tmp_path):
    with pytest.raises(ModelError, match="not a whole model bundle"):
        Assessor(weights=tmp_path)


def test_a_bundles_own_lexicon_is_used(copy, clips):
    g2p = GraphoneModel.load(copy / G2P_FILE)
    g2p.graphones[:] = [
        (letter, tuple("V" if phone == "F" else phone for phone in said))
        for letter, said in g2p.graphones
    ]
    g2p.save(copy / G2P_FILE)
    pairs = json.loads((copy / MINIMAL_PAIRS_FILE).read_text())
    pairs["TH"]["S"] = 10**6
    (copy / MINIMAL_PAIRS_FILE).write_text(json.dumps(pairs))
    rebundled(copy)

    assessor = Assessor(weights=copy)
    [word] = assessor.assess(clips / "word.opus", "wunderfull").words
    assert "V" in [phone.phone for phone in word.phones]
    assert assessor._model.functional_load("TH", "S") == 1
