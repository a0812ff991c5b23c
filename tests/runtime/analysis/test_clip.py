import errno
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from cutspec.dsl.diagnostics import CutspecError
from cutspec.runtime.analysis.clip import embed_texts, model_id
from cutspec.runtime.analysis.clip.model import DEFAULT_MODEL, FACTS, model_folder
from cutspec.runtime.analysis.clip.picture import PictureEmbedder, picture_embedder
from cutspec.runtime.analysis.clip.text import compute_texts
from cutspec.runtime.analysis.clip.tokens import Tokenizer
from cutspec.runtime.files import cache_folder
from tests.scenes import index_of, scene, take

TEXTS = ["a dog running", "", "  The CAT's  3.50€ café — “fine”\n", "雪の山 🐕 مرحبا", "AT&amp;T <b>", "so long " * 60]


@pytest.fixture(scope="module")
def original():
    from cutspec.runtime.analysis.clip.convert import load

    return load(DEFAULT_MODEL)


def test_tokens_are_open_clips(original):
    random, tokenizer = np.random.default_rng(0), Tokenizer.load(model_folder() / "tokens.npz")
    letters = list("aaeeioostrnllm   ''sT19.,!-_éßİ中🙂\t")
    for text in TEXTS + ["".join(random.choice(letters, random.integers(60))) for _ in range(300)]:
        expected = original[1]([text])[0].numpy()
        assert tokenizer(text).tolist() == expected[: expected.argmax() + 1].tolist(), text


def test_embeddings_are_open_clips(original):
    from open_clip.transform import PreprocessCfg, image_transform_v2

    model, tokenizer = original
    expected = model.encode_text(tokenizer(TEXTS), normalize=True).detach().numpy()
    assert embed_texts(TEXTS) == pytest.approx(expected, abs=1e-4)
    picture = scene(1, (224, 224))
    prepared = image_transform_v2(PreprocessCfg(**model.visual.preprocess_cfg), False)(Image.fromarray(picture))
    expected = model.encode_image(prepared[None], normalize=True)[0].detach().numpy()
    assert PictureEmbedder(model_folder(), exact=True)(picture) == pytest.approx(expected, abs=1e-4)
    assert picture_embedder()(picture) @ expected > 0.99


def test_an_embedding_does_not_depend_on_its_company():
    assert np.array_equal(compute_texts(TEXTS[:3])[0], compute_texts(TEXTS[:1])[0])
    assert embed_texts([]).shape == (0, 512)


def test_a_new_text_needs_no_torch_and_a_seen_one_no_model():
    model_folder()
    code = (
        "import sys; from cutspec.runtime.analysis.clip import embed_texts; embed_texts(['a heron at dusk']);"
        "print([name for name in ('torch', 'onnxruntime') if name in sys.modules])"
    )
    runs = [subprocess.check_output([sys.executable, "-c", code], text=True).strip() for _ in range(2)]
    assert runs == ["['onnxruntime']", "[]"]


def test_a_damaged_cached_text_is_computed_again():
    vector = embed_texts(["a kite"])
    for file in cache_folder("texts").rglob("*.npy"):
        file.write_bytes(file.read_bytes()[:200])
    assert np.array_equal(embed_texts(["a kite"]), vector)


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CUTSPEC_CACHE", str(tmp_path / "cache"))


def test_a_model_in_a_folder(tmp_path, monkeypatch, own_cache):
    import open_clip
    from safetensors.torch import save_file

    settings = {
        "embed_dim": 16,
        "vision_cfg": {"image_size": 32, "layers": 1, "width": 64, "patch_size": 16},
        "text_cfg": {"width": 16, "heads": 1, "layers": 1},
    }
    folder = tmp_path / "my model"
    folder.mkdir()
    (folder / "open_clip_config.json").write_text(json.dumps({"model_cfg": settings}))
    default = model_id()
    monkeypatch.setenv("CUTSPEC_CLIP", str(folder))
    with pytest.raises(CutspecError, match="cannot get the CLIP model"):
        embed_texts(["no weights yet"])
    save_file(open_clip.CLIP(**settings).state_dict(), folder / "open_clip_model.safetensors")
    with ThreadPoolExecutor() as pool:
        one, two = pool.map(embed_texts, [["a dog"], ["a dog"]])
    assert one.shape == (1, 16)
    assert np.array_equal(one, two)
    index = index_of(tmp_path, take(1, 6))
    assert index.embeddings.shape == (1, 16)
    assert index.sizes.sum() == pytest.approx(1)
    before = model_id()
    monkeypatch.setenv("CUTSPEC_CLIP", str(folder.rename(tmp_path / "moved")))
    assert model_id() == before != default


def test_a_killed_conversion_and_a_full_disk_leave_nothing_in_the_way(monkeypatch, own_cache):
    def fill_the_disk(name, folder):
        (folder / "text.onnx").write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("cutspec.runtime.analysis.clip.convert.convert", fill_the_disk)
    with pytest.raises(CutspecError, match=r"cannot store the CLIP model.*No space"):
        model_folder()
    killed = cache_folder("models") / model_id()
    killed.mkdir()  # so the failure has removed it
    (killed / "text.weights").write_text("half")
    monkeypatch.setattr("cutspec.runtime.analysis.clip.convert.convert", lambda name, folder: (folder / FACTS).touch())
    assert [file.name for file in model_folder().iterdir()] == [FACTS]


def test_no_network_and_a_wrong_name_are_clear_errors(tmp_path, monkeypatch, own_cache):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setenv("CUTSPEC_CLIP", "hf-hub:nobody/nothing")
    with pytest.raises(CutspecError, match="check the network"):
        embed_texts(["a dog"])
    monkeypatch.setenv("CUTSPEC_CLIP", "ViT-B-32/opnai")
    with pytest.raises(CutspecError, match="neither a folder nor an open_clip model"):
        embed_texts(["a dog"])
    assert not [entry for entry in cache_folder("models").iterdir() if entry.is_dir()]
